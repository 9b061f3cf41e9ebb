"""This package holds the defaults, limits and settings of the command line, Python and plans."""
