"""The built-in providers, by domain and then by family."""
