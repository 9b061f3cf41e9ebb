"""This package holds the compiled loops.

A kernel works on a block of 64 resamples at once. Each resample has one lane of a vector.
"""
