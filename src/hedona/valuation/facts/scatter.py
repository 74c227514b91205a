"""How much untold facts widen a range, calibrated by hiding facts from held-out sales."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Homes, Tag
from hedona.valuation.facts.inference import Completer
from hedona.valuation.intervals.missing_data import hiding

# The mean size of a normal error is 0.8 of its standard deviation. The surrogate misses a little of the scatter.
PRIOR_RATE = 0.9
PRIOR_PROBES = 50
RATES_TRIED = np.linspace(0.3, 2.5, 45)
# The tail is matched as a mean over these quantiles, which is steadier than at any one.
TAIL_QUANTILES = (0.8, 0.85, 0.9, 0.95)
# Each set of probes keeps the floor area, the districts and this many other facts, as a short form would ask for.
FACTS_KEPT = (1, 3, 6)
# One probe in this many keeps its place alone. There the scatter is most of the error, and its rate shows best.
PROBES_A_BARE_ONE = 4


@dataclass(frozen=True)
class ScatterRates:
    """The error scale that a unit of scatter adds: for a home whose place is known, and for one whose place is not."""

    placed: float = PRIOR_RATE
    unplaced: float = PRIOR_RATE

    @classmethod
    def fit(
        cls,
        probes: Homes,
        scores: Floats,
        completer: Completer,
        value: Callable[[Homes, Bools], tuple[Floats, Floats, Floats]],
    ) -> Self:
        """`scores` are the probes' errors over their scales when they are known in full.

        `value` gives the errors, scales and scatter of the probes with some facts hidden.
        """
        untold = _short_forms(probes, completer.facts)
        rates = [PRIOR_RATE, PRIOR_RATE]
        for hides_place in (False, True):
            if hides_place:
                untold = untold | completer.finest_place
            hidden = probes
            for place in np.flatnonzero(untold.any(axis=0)):
                hidden = hiding(hidden, [completer.facts[place]], untold[:, place])
            if untold.any():
                rates[hides_place] = _rate(*value(hidden, untold), scores)
        return cls(*rates)

    def scales(self, scatter: Floats, is_unplaced: Bools) -> Floats:
        return np.asarray(scatter * np.where(is_unplaced, self.unplaced, self.placed))


def _short_forms(probes: Homes, facts: list[str]) -> Bools:
    """For each probe, the facts to hide."""
    optional = [
        place
        for place, name in enumerate(facts)
        if probes.columns[name].modality == "attributes" and Tag.AREA not in probes.columns[name].tags
    ]
    untold = np.zeros((len(probes), len(facts)), bool)
    rng = np.random.default_rng(0)
    for number, count in enumerate(FACTS_KEPT):
        hidden = rng.permutation(optional)[min(count, len(optional) // 2) :].astype(int)
        untold[number :: len(FACTS_KEPT), hidden] = True
    untold[::PROBES_A_BARE_ONE] = [probes.columns[name].modality == "attributes" for name in facts]
    return untold


def _rate(errors: Floats, scales: Floats, scatter: Floats, usual_scores: Floats) -> float:
    """The rate at which the errors' tail is that of homes which are known in full."""
    scores = np.abs(errors) / np.hypot(scales, RATES_TRIED[:, None] * scatter)
    tails = np.quantile(scores, TAIL_QUANTILES, axis=1).mean(axis=0)
    usual_tail = np.quantile(np.abs(usual_scores), TAIL_QUANTILES).mean()
    best = RATES_TRIED[np.argmin(np.abs(tails - usual_tail))]
    # A rate is measured only as far as the scatter matters beside the rest of the error.
    evidence = float(np.sum(scatter**2 / (scatter**2 + scales**2)))
    return float((evidence * best + PRIOR_PROBES * PRIOR_RATE) / (evidence + PRIOR_PROBES))
