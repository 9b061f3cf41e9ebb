"""This package is the `boot` command. It parses options, calls the library and shows results."""
