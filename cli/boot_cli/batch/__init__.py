"""`boot run`: carry out a plan, unattended, and keep its output folder truthful."""
