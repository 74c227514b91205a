"""`hedona explain`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import AsJson, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs

log = logging.getLogger(__name__)

MAX_SOURCES_SHOWN = 20
_MARKET_TABLES = ("shares", "modalities", "shares_by_tier", "shares_by_phase", "stability")


@with_inputs
def explain(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    homes: Annotated[Path, typer.Argument(help="A table of homes.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the tables.")],
    inputs: Inputs,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, max=100, metavar="N", help="Compare the shares of N fits.")
    ] = None,
    evaluations: Annotated[int | None, typer.Option(min=1, metavar="N", help="Predictions to spend on a home.")] = None,
    details: Annotated[int, typer.Option(min=0, metavar="N", help="Weigh the phrases and photos of N homes.")] = 200,
    as_json: AsJson = False,
) -> None:
    """Say what moved each home's value, and what moves the market's."""
    from hedona.report.studies import write_study_report
    from hedona.studies import explanation
    from hedona.valuation.valuer import load

    explanation.Explanation.check_folder(output, homes)
    if output.resolve().is_relative_to(model.resolve()):
        raise HedonaError(f"{output} is inside the model's folder. Write the tables somewhere else.")
    valuer = load(model)
    found = explanation.explain(
        valuer, homes, as_of=as_of, seeds=seeds, evaluations=evaluations, details=details, **vars(inputs)
    )
    found.write(output)
    report = write_study_report(output, valuer.pipeline.schema.price_unit)
    log.info("Explained %s homes. See %s, and the tables beside it.", f"{len(found.tables['explained']):,}", report)
    if as_json:
        print_json({stem: found.tables[stem].to_dicts() for stem in _MARKET_TABLES if stem in found.tables})
        return
    shares = found.tables["shares"].select("source", "modality", "share_pct", "direction")[:MAX_SOURCES_SHOWN]
    print_table("Shares of mean absolute Shapley value", ["Source", "Modality", "Share, %", "Direction"], shares.rows())
    modalities = found.tables["modalities"].select("modality", all="share_pct")
    for stem, header in (("shares_by_tier", "tier"), ("shares_by_phase", "phase")):
        if stem in found.tables:
            wide = found.tables[stem].pivot(header, index="modality", values="share_pct")
            modalities = modalities.join(wide, "modality", maintain_order="left")
    print_table("Shares by modality, %", modalities.columns, modalities.rows())


def register(app: typer.Typer) -> None:
    app.command()(explain)
