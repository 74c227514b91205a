"""`hedona fetch`: the only downloads, model weights aside."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hedona.cli.options import AsJson, with_inputs
from hedona.cli.output import print_json, print_table
from hedona.core.errors import HedonaError, require_extra
from hedona.core.options import Inputs

if TYPE_CHECKING:
    from hedona.geo.imagery.collection import Source

Table = Annotated[Path, typer.Argument(metavar="HOMES", help="A table with ids and coordinates.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write. A second run resumes.")]
Rate = Annotated[float, typer.Option(help="The most requests a second.")]


def _collect(table: Path, inputs: Inputs, source: "Source", output: Path, as_json: bool) -> None:
    from hedona.extractors.pipeline import InputPipeline
    from hedona.geo.imagery.collection import collect

    _, homes = InputPipeline.fit(table, inputs, priced=False)
    counts = collect(homes, source, output)
    if as_json:
        print_json(counts)
    else:
        print_table(str(output), ["Homes", "Count"], [(name.replace("_", " "), n) for name, n in counts.items()])


@with_inputs
def aerial(
    homes: Table,
    output: Output,
    inputs: Inputs,
    source: Annotated[
        str, typer.Option(help="swisstopo, a GeoTIFF, or a tile address with {z}, {x}, {y} and perhaps {key}.")
    ],
    zoom: Annotated[int, typer.Option(min=1, max=23, help="The Web Mercator zoom level.")] = 19,
    size: Annotated[int, typer.Option(min=32, max=2048, help="The side of each picture, in pixels.")] = 256,
    credit: Annotated[str | None, typer.Option(help="The credit that the imagery's terms ask for.")] = None,
    rate: Rate = 10,
    as_json: AsJson = False,
) -> None:
    """Get an aerial picture centred on each home. {key} is read from HEDONA_TILE_KEY."""
    from hedona.files.download import Downloader
    from hedona.geo.imagery.tiles import PRESETS, TileService

    if source in PRESETS or "://" in source:
        with Downloader(rate) as downloader:
            return _collect(homes, inputs, TileService(downloader, source, zoom, size, credit), output, as_json)
    if not Path(source).is_file():
        raise HedonaError("--source must be swisstopo, a GeoTIFF that exists, or an address that starts with https://.")
    require_extra("geo", "Cutting pictures from a GeoTIFF", "rasterio")
    from hedona.geo.imagery.cutouts import Orthophoto
    from hedona.geo.scenes import open_raster

    with open_raster(source) as dataset:
        return _collect(homes, inputs, Orthophoto(dataset, zoom, size, credit), output, as_json)


@with_inputs
def street(
    homes: Table,
    output: Output,
    inputs: Inputs,
    within: Annotated[int, typer.Option(min=10, max=500, help="The radius around each home, in metres.")] = 100,
    count: Annotated[int, typer.Option(min=1, max=100, help="The most pictures for each home.")] = 4,
    url: Annotated[str | None, typer.Option(help="Another address for Mapillary's API, such as a proxy.")] = None,
    rate: Rate = 10,
    as_json: AsJson = False,
) -> None:
    """Get Mapillary pictures spread along the roads near each home. The token is read from MAPILLARY_TOKEN."""
    from hedona.files.download import Downloader
    from hedona.geo.imagery.mapillary import API, Mapillary

    with Downloader(rate) as downloader:
        _collect(homes, inputs, Mapillary(downloader, within, count, url or API), output, as_json)


def sred(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")] = Path("sred"),
    url: Annotated[str | None, typer.Option(help="Another address for the archive.")] = None,
) -> None:
    """Get the rental paper's data set, which is not for commercial use."""
    from hedona.studies.sred_archive import URL, fetch_sred

    fetch_sred(output, url or URL)


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Download pictures of homes, or the rental paper's data.", no_args_is_help=True)
    for command in (aerial, street, sred):
        group.command()(command)
    app.add_typer(group, name="fetch")
