"""The cmlib command."""
