"""`hedona fit`."""

import logging
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hedona.cli.options import AsJson, Seed, Settings, parse_settings, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.options import Inputs

if TYPE_CHECKING:
    from hedona import Valuer

log = logging.getLogger(__name__)


def print_accuracy(valuer: "Valuer") -> None:
    figures = valuer.accuracy
    rows = [
        ("Median error", f"{figures['mdape']:.1%}"),
        ("Within 10%", f"{figures['ppe10']:.1%}"),
        ("Log MAE", f"{figures['log_mae']:.4f}"),
        ("Log RMSE", f"{figures['log_rmse']:.4f}"),
        ("Inside the 90% range", f"{figures['coverage']:.1%}"),
    ]
    print_table("Accuracy out of fold", [f"{figures['sales']:,} sales", ""], rows)


def _tell_what_was_used(valuer: "Valuer", folder: Path) -> None:
    by_role = defaultdict(list)
    for header, role in valuer.pipeline.schema.roles.items():
        by_role[role].append(header)
    for role, headers in by_role.items():
        log.info("%12s: %s", role, ", ".join(map(repr, headers)))
    if reasons := Counter(reason.split(":")[0] for reason in valuer.excluded["reason"]):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common(6))
        log.info("Left out %s of the sales (%s). See %s.", f"{reasons.total():,}", counts, folder / "excluded.csv")
    if valuer.model.index is not None and not valuer.model.index.exists:
        log.info("The dates span too little time to show a trend, so there is no market index.")


@with_inputs
def fit(
    sales: Annotated[Path, typer.Argument(help="A table of sales or rents.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model's folder.")],
    inputs: Inputs,
    model: Annotated[str, typer.Option(metavar="NAME", help="The learner.")] = "default",
    settings: Settings = None,
    screen: Annotated[bool, typer.Option(help="Leave out duplicates and faulty prices.")] = True,
    keep: Annotated[list[str] | None, typer.Option(metavar="ID", help="A sale to keep despite screening.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn from sales, and save a model."""
    from hedona.valuation.persistence.folder import check_replaceable
    from hedona.valuation.valuer import Valuer

    check_replaceable(output)
    valuer = Valuer(model, seed=seed, settings=parse_settings(settings))
    valuer.fit(sales, screen=screen, keep=keep or (), **vars(inputs)).save(output)
    _tell_what_was_used(valuer, output)
    log.info("Saved the model in %s.", output)
    if as_json:
        print_json(valuer.accuracy | {"excluded": len(valuer.excluded), "roles": valuer.pipeline.schema.roles})
    else:
        print_accuracy(valuer)


def register(app: typer.Typer) -> None:
    app.command()(fit)
