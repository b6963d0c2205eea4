"""Normal forms, signs, identities and derivatives. Trusted."""
