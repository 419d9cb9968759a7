"""The match that the AI plays in its head, from hints alone."""
