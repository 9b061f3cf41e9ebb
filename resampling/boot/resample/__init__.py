"""This package decides which rows count how often in each resample."""
