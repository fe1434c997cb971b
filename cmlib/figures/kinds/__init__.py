"""One module for each kind of figure, named as in a config."""
