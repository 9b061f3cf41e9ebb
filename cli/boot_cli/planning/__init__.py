"""What `power` and `coverage` show and write."""
