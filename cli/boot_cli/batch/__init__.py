"""This package carries out a plan for `boot run`, unattended, and keeps a record of each run."""
