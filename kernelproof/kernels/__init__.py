"""From anything that a user calls a kernel to a claim or a `Kernel`."""
