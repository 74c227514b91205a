"""An audit's tables and checks, from sales that have been read and valued."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from hedona.metrics.ratio_study import within_fences
from hedona.studies.audit.chasing import sales_chasing
from hedona.studies.audit.checks import FAIL, Check
from hedona.studies.audit.equity import disparity, horizontal_equity
from hedona.studies.audit.monitoring import Baseline, earlier_baseline, monitor, performance_rows
from hedona.studies.audit.sample import Roll, Sample
from hedona.studies.audit.selection import sales_table
from hedona.studies.audit.strata import Row, standard_checks, stratifications, summary_rows
from hedona.studies.evaluation.results import table_of

# Once sales chasing is found, the other checks use only the later sales, if there are this many.
MIN_LATER_SALES = 30


@dataclass(frozen=True)
class AuditPlan:
    """The values' date, the kind of market, the level of any ranges, and the seed of the bootstrap."""

    day: float | None
    market: str
    level: float = 0.9
    seed: int = 0


@dataclass(frozen=True)
class Findings:
    """The checks, the tables behind them, and the trimmed ratio study of the sales that they were made on."""

    checks: list[Check]
    rows: dict[str, list[Row]]
    judged: Row


def check_values(valued: Sample, roll: Roll | None, plan: AuditPlan) -> Findings:
    """The checks that any values get. Sales whose prices were copied would flatter all the others."""
    chasing = sales_chasing(valued, roll, plan.day, plan.seed)
    days = valued.sales.days
    judged = valued
    if chasing.verdict == FAIL and plan.day is not None and days is not None:
        is_later = days >= plan.day
        judged = valued.take(is_later) if is_later.sum() >= MIN_LATER_SALES else valued
    trimmed = judged.take(within_fences(judged.prices, judged.values))
    study: Row = trimmed.ratio_study(plan.market, plan.seed)
    study |= {"n": len(trimmed), "trimmed": len(judged) - len(trimmed), "only_later_sales": len(judged) < len(valued)}

    horizontal, like_homes = horizontal_equity(trimmed, plan.market, plan.seed)
    between_groups, gaps = disparity(judged)
    checks = [chasing, *standard_checks(study), horizontal, between_groups]
    return Findings(checks, {"like_homes": like_homes, "disparity": gaps}, study)


def _monitored(findings: Findings, offered: Sample, baseline: Baseline | None, level: float) -> Findings:
    valued = offered.take(offered.estimates.is_given)
    checks, drift = monitor(valued, baseline or earlier_baseline(valued), level)
    rows = findings.rows | {"performance": performance_rows(offered), "drift": drift}
    return replace(findings, checks=[*findings.checks, *checks], rows=rows)


def _ratios(valued: Sample) -> pl.DataFrame:
    table = sales_table(valued.sales).with_columns(
        adjusted_price=valued.prices.round(2),
        value=valued.values,
        ratio=np.exp(valued.log_ratios).round(4),
        trimmed=~within_fences(valued.prices, valued.values),
    )
    position = valued.sales.position
    if position is None:
        return table
    return table.with_columns(latitude=position[:, 0], longitude=position[:, 1]).fill_nan(None)


def checks_table(checks: list[Check]) -> pl.DataFrame:
    return pl.DataFrame([asdict(check) for check in checks])


def audit_tables(
    offered: Sample, roll: Roll | None, baseline: Baseline | None, plan: AuditPlan
) -> tuple[dict[str, pl.DataFrame], Row]:
    """All the tables on sales, and the ratio study that the checks rest on. `offered` has the unvalued sales too."""
    valued = offered.take(offered.estimates.is_given)
    findings = check_values(valued, roll, plan)
    if offered.estimates.low is not None or offered.estimates.confidence is not None:
        findings = _monitored(findings, offered, baseline, plan.level)

    divisions = stratifications(valued, plan.day)
    rows = {
        "summary": summary_rows(valued, divisions, plan.market, plan.seed, trim=False),
        "summary_trimmed": summary_rows(valued, divisions, plan.market, plan.seed, trim=True),
    }
    tables = {name: table_of(some) for name, some in (rows | findings.rows).items() if some}
    return tables | {"checks": checks_table(findings.checks), "ratios": _ratios(valued)}, findings.judged
