"""One file for each kind of input. The front door finds the `Subject` that each one defines."""
