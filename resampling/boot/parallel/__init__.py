"""This package runs work on threads, processes or a cluster. No result depends on which."""
