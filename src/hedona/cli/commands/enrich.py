"""`hedona enrich`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import with_inputs
from hedona.core.files import refuse_overwriting
from hedona.core.inputs import Inputs

log = logging.getLogger(__name__)


@with_inputs
def enrich(
    table: Annotated[Path, typer.Argument(help="A table or a map layer of homes.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="CSV, Excel, Parquet, GeoJSON…")],
    inputs: Inputs,
) -> None:
    """Add greenery, surface temperature, distances, green claims and series to a table."""
    from hedona.geo.frames import is_geo_file, write_geo_table
    from hedona.geo.specs import Spec
    from hedona.tables.writing import write_table
    from hedona.valuer.enrich import measure

    sources = [Spec.parse(given).path for given in (*inputs.places, *inputs.raster, *inputs.series)]
    refuse_overwriting(output, table, inputs.osm, *sources)
    enriched = measure(table, inputs)
    frame = enriched.joined(with_numbers={".csv", ".tsv"}.isdisjoint(map(str.lower, output.suffixes)))
    if is_geo_file(output):
        write_geo_table(frame, enriched.position, output)
    else:
        write_table(frame, output)
    log.info("Added %s to %s homes, in %s.", ", ".join(enriched.added.columns) or "nothing new", len(frame), output)


def register(app: typer.Typer) -> None:
    app.command()(enrich)
