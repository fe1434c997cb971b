"""Reading and symbolising users' data."""
