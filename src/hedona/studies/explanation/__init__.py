"""Why homes have their values, one by one and across a market."""

from hedona.studies.explanation.market import Explanation, explain, explain_market

__all__ = ["Explanation", "explain", "explain_market"]
