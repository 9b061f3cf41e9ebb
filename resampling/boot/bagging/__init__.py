"""Bootstrap aggregation of scikit-learn's trees: what it fixes, and what it does not."""
