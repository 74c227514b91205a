"""From a user's table to `Homes`, with the columns that are measured from pictures, text and positions."""
