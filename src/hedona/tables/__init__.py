"""Reading users' tables, inferring their columns' roles, and writing results."""
