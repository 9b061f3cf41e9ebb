"""Each module here lists its metrics in `METRICS`, which is all that it takes to add one."""
