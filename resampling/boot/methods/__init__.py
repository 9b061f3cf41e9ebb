"""A method is a way to resample, an interval rule, and the words that describe them.

Each module here that has a `METHOD` adds one to --method.
"""
