"""Evaluation, explanations across a market, the green premium and the papers' protocols."""
