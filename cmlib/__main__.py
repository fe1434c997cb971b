"""Lets `python -m cmlib` stand for the cmlib command."""

from cmlib.cli.main import main

main()
