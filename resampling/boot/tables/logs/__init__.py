"""These modules follow what an evaluation log declares, and check it against its tool's result."""
