"""This package describes how the data were made: groups of rows, and the units that they share."""
