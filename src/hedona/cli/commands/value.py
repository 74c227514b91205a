"""`hedona value`."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hedona.cli.options import Blind, Level, Ray, with_inputs
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.files.atomic import check_writable, local_stand_in

if TYPE_CHECKING:
    import polars as pl

    from hedona.core.arrays import Floats

log = logging.getLogger(__name__)


def _counted(frames: Iterable["pl.DataFrame"], tally: Counter[str]) -> Iterator["pl.DataFrame"]:
    for frame in frames:
        tally.update(homes=len(frame), valued=frame["value"].count(), flagged=int((frame["flags"] != "").sum()))
        yield frame


def _write(frames: Iterable["pl.DataFrame"], positions: list["Floats"], path: Path) -> None:
    """`positions` fills as the frames are made, if the output is a map."""
    import numpy as np
    import polars as pl

    from hedona.geo.frames import is_geo_file, write_geo_table
    from hedona.tables.io.writing import write_batches

    if is_geo_file(path):
        write_geo_table(pl.concat(frames), np.concatenate(positions) if positions else None, path)
    elif path.suffix.lower() == ".xlsx":
        from hedona.report.workbook import write_workbook

        write_workbook(frames, path)
    else:
        write_batches(frames, path)


@with_inputs
def value(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    homes: Annotated[str, typer.Argument(help="A table of homes.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="CSV, Excel, Parquet, GeoJSON…")],
    inputs: Inputs,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Value every home at this date.")] = None,
    level: Level = 0.9,
    comparables: Annotated[int, typer.Option(min=0, metavar="N", help="Add each home's best comparables.")] = 0,
    drivers: Annotated[int, typer.Option(min=0, metavar="N", help="Add what moved each value most.")] = 0,
    blind: Blind = False,
    loan: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of balances: adds ltv and ltv_high.")
    ] = None,
    ray: Ray = None,
) -> None:
    """Give each home a value and a range."""
    from hedona.geo.frames import is_geo_file
    from hedona.records.joins import joined_paths
    from hedona.valuation.engine import Engine
    from hedona.valuation.terms import Terms

    check_writable(output, homes, inputs.roles, *joined_paths(inputs))
    terms = Terms(as_of=as_of, level=level, comparables=comparables, drivers=drivers, blind=blind, loan=loan)
    is_map = is_geo_file(Path(output))
    tally = Counter[str]()
    positions = []

    def on_this_machine() -> Iterator["pl.DataFrame"]:
        for valuations in Engine.load(model).value_table(homes, inputs, terms):
            if is_map and valuations.homes.position is not None:
                positions.append(valuations.homes.position)
            yield valuations.frame()

    if ray is None:
        frames = on_this_machine()
    elif is_map:
        raise HedonaError("--ray writes a plain table, such as Parquet or CSV.")
    else:
        from hedona.cluster.runs import value_on_ray

        frames = value_on_ray(ray, model, homes, inputs, terms)
    with local_stand_in(output) as path:
        _write(_counted(frames, tally), positions, path)
    log.info("Valued {valued:,} of {homes:,} homes, {flagged:,} with flags, in %s.".format_map(tally), output)


def register(app: typer.Typer) -> None:
    app.command()(value)
