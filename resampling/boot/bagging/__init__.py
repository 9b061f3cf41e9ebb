"""This package is the bagging demo, which uses the bootstrap to train trees."""
