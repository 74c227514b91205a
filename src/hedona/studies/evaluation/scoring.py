"""From held-out values to the rows of the result tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.homes import Homes
from hedona.metrics.accuracy import log_errors, percentage_errors, range_quality
from hedona.metrics.ratio_study import ratio_statistics, ratio_study
from hedona.metrics.significance import block_interval, describe_runs, paired_tests
from hedona.metrics.splits import spatial_blocks
from hedona.studies.evaluation.fitting import Run
from hedona.studies.evaluation.importance import columns_by_source
from hedona.studies.evaluation.segments import Segments
from hedona.studies.market_kind import market_kind

Row = dict[str, Any]
POWERS = {"log_mae": 1, "log_mse": 2}


def _pooled(runs: Sequence[Run]) -> tuple[Ints, Floats]:
    """The sales that were valued, and a row each of log values, lows and highs."""
    logs = [np.stack([run.log_value, run.log_low, run.log_high]) for run in runs]
    return np.concatenate([run.test for run in runs]), np.hstack(logs)


def _mean_figures(runs: Sequence[Run]) -> Row:
    names = dict.fromkeys(name for run in runs for name in run.figures)
    return {name: float(np.mean([run.figures[name] for run in runs if name in run.figures])) for name in names}


class Scorer:
    """Scores runs on `homes`. Methods that take `runs` take one model's, and pool its folds and seeds."""

    def __init__(self, homes: Homes, seed: int, market: str | None = None) -> None:
        assert homes.prices is not None
        self._homes = homes
        self._seed = seed
        self._market = market or market_kind(homes)
        self._prices = homes.prices
        self._log_prices = homes.log_prices
        self._blocks = spatial_blocks(homes)

    def _accuracy(self, sales: Ints, logs: Floats) -> Row:
        prices, (values, low, high) = self._prices[sales], np.exp(logs)
        errors = log_errors(self._log_prices[sales], logs[0]) | percentage_errors(prices, values)
        return errors | range_quality(prices, values, low, high)

    def _measures(self, sales: Ints, logs: Floats) -> Row:
        count = len(np.unique(sales))
        study = ratio_study(self._prices[sales], np.exp(logs[0]), self._seed, count, self._market)
        return {"n": count} | self._accuracy(sales, logs) | study

    def mean_by_sale(self, pairs: Iterable[tuple[Ints, Floats]]) -> Floats:
        """Each sale's mean over the runs that have a number for it, or NaN. Repeats add no sales."""
        sales, numbers = map(np.concatenate, zip(*pairs, strict=True))
        sales = sales[~np.isnan(numbers)]
        numbers = numbers[~np.isnan(numbers)]
        size = len(self._homes)
        counts = np.bincount(sales, minlength=size)
        return np.asarray(np.bincount(sales, numbers, size) / np.where(counts, counts, np.nan))

    def losses(self, runs: Sequence[Run], power: int) -> Floats:
        return self.mean_by_sale((r.test, np.abs(r.log_value - self._log_prices[r.test]) ** power) for r in runs)

    def mean_with_interval(self, by_sale: Floats) -> tuple[float, float, float]:
        known = ~np.isnan(by_sale)
        return float(by_sale[known].mean()), *block_interval(by_sale[known], self._blocks[known], self._seed)

    def overall(self, runs: Sequence[Run]) -> Row:
        measures, (mean, low, high) = self._measures(*_pooled(runs)), self.mean_with_interval(self.losses(runs, 1))
        # Hold-outs of several seeds test some sales more often than others, which moves the pooled mean a little.
        interval = {"log_mae_low": measures["log_mae"] + low - mean, "log_mae_high": measures["log_mae"] + high - mean}
        return measures | interval | _mean_figures(runs)

    def by_fold(self, runs: Sequence[Run]) -> Iterator[Row]:
        for run in runs:
            yield {"seed": run.seed, "fold": run.fold} | self._measures(*_pooled([run])) | run.figures

    def by_segment(self, runs: Sequence[Run], segmentations: Mapping[str, Segments]) -> Iterator[Row]:
        sales, logs = _pooled(runs)
        for by, segments in segmentations.items():
            places = segments.places[sales]
            for place in np.unique(places):
                inside = places == place
                yield {"by": by, "segment": segments.names[place]} | self._measures(sales[inside], logs[:, inside])

    def summary(self, runs: Sequence[Run]) -> Iterator[Row]:
        """Over the seeds if there are several, and otherwise over the folds."""
        seeds = dict.fromkeys(run.seed for run in runs)
        units = [[run for run in runs if run.seed == seed] for seed in seeds] if len(seeds) > 1 else [[r] for r in runs]
        scored = []
        for unit in units:
            sales, logs = _pooled(unit)
            ratios = ratio_statistics(self._prices[sales], np.exp(logs[0]))
            scored.append(self._accuracy(sales, logs) | ratios | _mean_figures(unit))
        for measure in scored[0]:
            figures = np.array([row.get(measure, np.nan) for row in scored], float)
            figures = figures[~np.isnan(figures)]
            if len(figures):
                over = "seeds" if len(seeds) > 1 else "folds"
                yield {"measure": measure, "over": over, "runs": len(figures)} | describe_runs(figures)

    def _run_differences(self, runs: Sequence[Run], reference: Sequence[Run], power: int) -> Floats:
        others = {(run.seed, run.fold): run for run in reference}
        return np.array(
            [np.nanmean(self.losses([r], power) - self.losses([others[r.seed, r.fold]], power)) for r in runs]
        )

    def comparisons(self, runs: Sequence[Run], reference: Sequence[Run]) -> Iterator[Row]:
        """On the sales that both valued. The verdict is the bootstrap's, since the tests take runs as independent."""
        for measure, power in POWERS.items():
            differences = self.losses(runs, power) - self.losses(reference, power)
            difference, low, high = self.mean_with_interval(differences)
            yield {
                "reference": reference[0].model,
                "measure": measure,
                "n": int((~np.isnan(differences)).sum()),
                "difference": difference,
                "low": low,
                "high": high,
                "verdict": "better" if high < 0 else "worse" if low > 0 else "no clear difference",
                "runs": len(runs),
            } | paired_tests(self._run_differences(runs, reference, power))

    def importance(self, runs: Sequence[Run]) -> list[Row]:
        sources = columns_by_source(self._homes)
        rows = []
        for source in runs[0].rises:
            rise, low, high = self.mean_with_interval(self.mean_by_sale((run.test, run.rises[source]) for run in runs))
            modality = self._homes.columns[sources[source][0]].modality if source in sources else None
            rows.append({"column": source, "modality": modality, "importance": rise, "low": low, "high": high})
        return sorted(rows, key=lambda row: -row["importance"])
