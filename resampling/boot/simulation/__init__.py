"""This package draws synthetic studies with a known answer, and measures coverage on them."""
