"""`hedona value`."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hedona.cli.options import Level, with_inputs
from hedona.core.errors import HedonaError
from hedona.core.files import refuse_overwriting
from hedona.core.inputs import Inputs

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)


@with_inputs
def value(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    homes: Annotated[Path, typer.Argument(help="A table of homes.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="CSV, Excel, Parquet, GeoJSON…")],
    inputs: Inputs,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    level: Level = 0.9,
    comparables: Annotated[int, typer.Option(min=0, metavar="N", help="Add each home's best comparables.")] = 0,
    drivers: Annotated[int, typer.Option(min=0, metavar="N", help="Add what moved each value most.")] = 0,
) -> None:
    """Give each home a value and a range."""
    import numpy as np
    import polars as pl

    from hedona.geo.frames import is_geo_file, write_geo_table
    from hedona.tables.writing import write_batches
    from hedona.valuer.valuer import load

    refuse_overwriting(output, homes, inputs.roles)
    if output.resolve().is_relative_to(model.resolve()):
        raise HedonaError(f"{output} is inside the model's folder. Write the values somewhere else.")
    valuer, tally, positions = load(model), Counter[str](), []

    def frames() -> Iterator["pl.DataFrame"]:
        for batch, id_column in valuer.batches(homes, as_of=as_of, **vars(inputs)):
            frame = valuer.tabulate(batch, id_column, level, comparables, drivers)
            tally.update(homes=len(frame), valued=frame["value"].count(), flagged=int((frame["flags"] != "").sum()))
            if is_geo_file(output) and batch.position is not None:
                positions.append(batch.position)
            yield frame

    if is_geo_file(output):
        write_geo_table(pl.concat(frames()), np.concatenate(positions) if positions else None, output)
    elif output.suffix.lower() == ".xlsx":
        from hedona.report.workbook import write_workbook

        write_workbook(frames(), output)
    else:
        write_batches(frames(), output)
    log.info("Valued {valued:,} of {homes:,} homes, {flagged:,} with flags, in %s.".format_map(tally), output)


def register(app: typer.Typer) -> None:
    app.command()(value)
