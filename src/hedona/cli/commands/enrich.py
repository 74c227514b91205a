"""`hedona enrich`."""

import logging
from typing import Annotated

import typer

from hedona.cli.options import Ray, with_inputs
from hedona.core.options import Inputs
from hedona.files.atomic import check_writable, local_stand_in

log = logging.getLogger(__name__)


@with_inputs
def enrich(
    table: Annotated[str, typer.Argument(help="A table or a map layer of homes.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="CSV, Excel, Parquet, GeoJSON…")],
    inputs: Inputs,
    ray: Ray = None,
) -> None:
    """Add greenery, heat, distances and green claims to a table."""
    from hedona.extractors.enrich import measure
    from hedona.geo.frames import is_geo_file, write_geo_table
    from hedona.geo.specs import Spec
    from hedona.records.joins import joined_paths
    from hedona.tables.io.writing import check_table_name, write_batches, write_table

    sources = [Spec.parse(given).path for given in (*inputs.places, *inputs.raster, *inputs.series)]
    check_writable(output, table, inputs.roles, inputs.osm, *sources, *joined_paths(inputs))
    with local_stand_in(output) as path:
        if ray is not None or not is_geo_file(path):
            check_table_name(path)
        if ray is not None:
            from hedona.cluster.runs import enrich_on_ray

            write_batches(enrich_on_ray(ray, table, inputs), path)
            log.info("Wrote %s.", output)
            return
        enriched = measure(table, inputs)
        frame = enriched.joined(with_numbers={".csv", ".tsv"}.isdisjoint(map(str.lower, path.suffixes)))
        if is_geo_file(path):
            write_geo_table(frame, enriched.position, path)
        else:
            write_table(frame, path)
    log.info("Added %s to %s homes, in %s.", ", ".join(enriched.added.columns) or "nothing new", len(frame), output)


def register(app: typer.Typer) -> None:
    app.command()(enrich)
