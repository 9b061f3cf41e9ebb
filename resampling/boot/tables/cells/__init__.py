"""These modules turn the cells of one column into ids, numbers or times."""
