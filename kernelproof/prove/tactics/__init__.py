"""The tactics, one file to an idea. `prove.strategy` lists them in the order of trying."""
