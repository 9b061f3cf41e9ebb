"""The `boot` command: parse, call the library, render."""
