"""These modules give each column its role, or ask the user for it."""
