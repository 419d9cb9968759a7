"""The built-in scorers, by domain and then by family."""
