"""The domains, a package each."""
