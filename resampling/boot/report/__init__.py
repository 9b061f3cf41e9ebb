"""This package makes tables, captions and figures, for Python and the command line alike."""
