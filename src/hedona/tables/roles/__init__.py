"""Which column is the price, the date, the area and so on."""
