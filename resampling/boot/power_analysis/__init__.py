"""This package plans the size of a study from the variances of a finished one."""
