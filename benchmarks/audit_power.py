"""How often an audit finds each planted fault in generated rolls, and how often it fails an honest one.

Usage: python benchmarks/audit_power.py [ROLLS]
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from markets.city import generate_city
from markets.rolls import VALUES_DATE, generate_roll

from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.audit.chasing import just_before
from hedona.studies.audit.checks import FAIL
from hedona.studies.audit.sample import Estimates, Roll, Sample, brought_to
from hedona.studies.audit.study import AuditPlan, check_values
from hedona.valuation.terms import Terms

HOMES = 2000
FAULTS = {
    "honest": {},
    "every sale of a year chased": {"chased_share": 1.0},
    "half of them chased": {"chased_share": 0.5},
    "unsold homes 8% behind": {"unsold_lag": 0.08},
    "regressive, slope -0.15": {"tilt": -0.15},
    "one group 5% higher": {"group_bias": 0.05},
}


def main(rolls: int) -> None:
    """Each city is read once for all its rolls, and the strata, which no check uses, are skipped."""
    day = Terms(as_of=VALUES_DATE).day
    failures: dict[str, Counter[str]] = defaultdict(Counter)
    levels_held = 0
    for seed in range(rolls):
        city = generate_city(HOMES, seed)
        pipeline, sales = InputPipeline.infer(city.sales, None, Inputs(), priced=True)
        homes = pipeline.homes_in(city.roll, None, Inputs())
        home_of_sale = np.searchsorted(city.roll["parcel_id"].to_numpy(), city.sales["parcel_id"].to_numpy())
        is_sold = np.isin(np.arange(HOMES), home_of_sale[just_before(sales.days, day)])
        is_unsold = ~np.isin(np.arange(HOMES), home_of_sale[sales.days < day])
        for fault, planted in FAULTS.items():
            roll = generate_roll(city, seed, **planted)
            values = roll["assessed"].to_numpy()
            sample = brought_to(day, Sample(sales, Estimates(values[home_of_sale]), sales.prices))
            sample = replace(sample, groups={"group": Column(Kind.CATEGORY, roll["group"].to_numpy()[home_of_sale])})
            findings = check_values(sample, Roll(homes, values, is_sold, is_unsold), AuditPlan(day, "mixed"))
            failures[fault].update({check.check: int(check.verdict == FAIL) for check in findings.checks})
            if not planted:
                true_values = np.exp(city.true_log_value(city.sales["parcel_id"], VALUES_DATE))
                true_level = np.median(sample.values / true_values)
                levels_held += findings.judged["median_ratio_low"] <= true_level <= findings.judged["median_ratio_high"]
    print(f"The median ratio's 95% interval held the true one in {levels_held} honest rolls")
    print(f"Failures in {rolls} generated rolls of {HOMES:,} homes, with about {len(sales):,} sales each")
    with pl.Config(tbl_cols=-1, tbl_width_chars=160, fmt_str_lengths=40):
        print(pl.DataFrame([{"roll": fault, **counts} for fault, counts in failures.items()]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
