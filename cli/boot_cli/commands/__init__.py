"""This package holds the commands. They import heavy libraries only when they run."""
