"""This package leads from a study and its options to the rows of a summary. Start with `group`."""
