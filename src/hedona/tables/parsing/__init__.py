"""Numbers, dates, units, categories and positions from the cells that spell them."""
