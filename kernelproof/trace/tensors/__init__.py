"""Functions of torch tensors. Import this only once the user has imported torch."""
