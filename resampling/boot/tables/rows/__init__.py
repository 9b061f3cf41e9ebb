"""These modules load the rows of a study, join and check them, and cut them into groups."""
