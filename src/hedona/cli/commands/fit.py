"""`hedona fit`."""

import logging
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hedona.cli.options import AsJson, Seed, Settings, parse_settings, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.options import Inputs
from hedona.files.atomic import check_writable
from hedona.records.reasons import ANOTHER_ROW

if TYPE_CHECKING:
    from hedona import Valuer
    from hedona.valuation.engine import Engine

log = logging.getLogger(__name__)

MAX_REASONS_TOLD = 6

Output = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model's folder.")]
Keep = Annotated[list[str] | None, typer.Option(metavar="ID", help="A sale to keep despite screening.")]


def print_accuracy(valuer: "Valuer") -> None:
    figures = valuer.accuracy
    rows = [
        ("Median error", f"{figures['mdape']:.1%}"),
        ("Within 10%", f"{figures['ppe10']:.1%}"),
        ("Log MAE", f"{figures['log_mae']:.4f}"),
        ("Log RMSE", f"{figures['log_rmse']:.4f}"),
    ]
    print_table("Accuracy out of fold", [f"{figures['sales']:,} sales", ""], rows)


def _tell_what_was_left_out(valuer: "Valuer", folder: Path) -> None:
    reasons = Counter(valuer.excluded["reason"])
    merged = reasons.pop(ANOTHER_ROW, 0)
    if merged:
        log.info("%s rows are counted with another row of their deed.", f"{merged:,}")
    if not reasons:
        return
    records = len(valuer.model.sales) + len(valuer.excluded)
    log.info("Left out %s of the %s rows. See %s.", f"{reasons.total():,}", f"{records:,}", folder / "excluded.csv")
    commonest = reasons.most_common(MAX_REASONS_TOLD)
    for reason, count in commonest:
        log.info("%12s: %s", f"{count:,}", reason)
    others = reasons.total() - sum(count for _, count in commonest)
    if others:
        log.info("%12s: other reasons", f"{others:,}")


def _tell_what_was_used(valuer: "Valuer", folder: Path) -> None:
    by_role = defaultdict(list)
    for header, role in valuer.pipeline.schema.roles.items():
        by_role[role].append(header)
    for role, headers in by_role.items():
        log.info("%12s: %s", role, ", ".join(map(repr, headers)))
    _tell_what_was_left_out(valuer, folder)
    if valuer.model.index is not None and not valuer.model.index.exists:
        log.info("The dates span too little time to show a trend, so there is no market index.")


def check_model_output(output: Path) -> None:
    """Refuse, before the fit, a folder that the model could not be saved in."""
    from hedona.valuation.persistence.folder import check_replaceable

    check_replaceable(output)
    check_writable(output, folder=True)


def save_and_tell(engine: "Engine", output: Path, as_json: bool) -> None:
    """Save a model, and say what it learned from and how well it does."""
    from hedona.valuation.valuer import valuer_of

    valuer = valuer_of(engine)
    valuer.save(output)
    _tell_what_was_used(valuer, output)
    log.info("Saved the model in %s.", output)
    if as_json:
        print_json(valuer.accuracy | {"excluded": len(valuer.excluded), "roles": valuer.pipeline.schema.roles})
    else:
        print_accuracy(valuer)


@with_inputs
def fit(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Output,
    inputs: Inputs,
    model: Annotated[str, typer.Option(metavar="NAME", help="The learner.")] = "default",
    settings: Settings = None,
    screen: Annotated[bool, typer.Option(help="Leave out what is not a market sale of one home.")] = True,
    keep: Keep = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn from sales, and save a model."""
    from hedona.valuation.engine import Engine

    check_model_output(output)
    engine = Engine.fit(
        sales, inputs, model, seed=seed, settings=parse_settings(settings), screen=screen, keep=keep or ()
    )
    save_and_tell(engine, output, as_json)


def register(app: typer.Typer) -> None:
    app.command()(fit)
