"""This package holds what an analysis returns, and what is concluded from it."""
