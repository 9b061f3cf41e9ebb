"""This package draws the figures, with a module for each kind."""
