"""This package computes metrics on weighted rows.

Each file in `builtin` declares and computes a metric, or a family, on one of the `adapters`.
"""
