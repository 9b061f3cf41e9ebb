"""Defaults, limits and validated settings, shared by the command line, Python and plans."""
