"""A book of homes or mortgages as a whole: its total with a range, its loans by LTV, and a fall in prices."""

from hedona.studies.portfolio.study import Portfolio, value_portfolio

__all__ = ["Portfolio", "value_portfolio"]
