"""Adjusting a sale's price to a home, by smooth rates that are the same for all of the home's comparables."""
