"""This package writes files, standard output and standard error."""
