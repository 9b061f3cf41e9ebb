"""One module per command. Heavy libraries are imported inside the command, not at the top."""
