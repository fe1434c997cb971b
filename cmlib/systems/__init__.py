"""One module for each family of systems, and the registry."""
