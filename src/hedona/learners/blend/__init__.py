"""The default learner: a Gaussian process blended with boosted trees."""
