"""Every public call and command, on small and large inputs, with the slowest first."""
