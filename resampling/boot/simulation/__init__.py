"""Synthetic studies with a known answer: the example, and how often intervals hold it."""
