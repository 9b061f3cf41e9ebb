"""These modules find the files that hold tables, and read what their paths say."""
