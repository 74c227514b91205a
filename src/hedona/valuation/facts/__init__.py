"""Homes of which little is known: which facts were not told, and what the sales say of them."""
