"""Compiled loops. Each works on a block of resamples at once, one resample per vector lane."""
