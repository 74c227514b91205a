"""`hedona serve`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hedona.core.options.keywords import ServiceOptions

_MOVED = "Files that have moved since the fit"


def serve(
    model: Annotated[Path, typer.Argument(help="A folder that `hedona fit` wrote.")],
    host: Annotated[str, typer.Option(help="Any address but a loopback one needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    token: Annotated[str | None, typer.Option(envvar="HEDONA_TOKEN", help="What clients must present.")] = None,
    roll: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Homes to find by address or id, besides the sales.")
    ] = None,
    tiles: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Streets for the map: openstreetmap, or https://HOST/{z}/{x}/{y}.png."),
    ] = None,
    tiles_credit: Annotated[str, typer.Option(help="The credit that the tiles' owner asks for.")] = "",
    raster: Annotated[list[str] | None, typer.Option(metavar="PATH", rich_help_panel=_MOVED)] = None,
    series: Annotated[list[str] | None, typer.Option(metavar="FILE", rich_help_panel=_MOVED)] = None,
    encoder: Annotated[str | None, typer.Option(metavar="NAME", rich_help_panel=_MOVED)] = None,
    segmenter: Annotated[str | None, typer.Option(metavar="NAME", rich_help_panel=_MOVED)] = None,
    text_encoder: Annotated[str | None, typer.Option(metavar="NAME", rich_help_panel=_MOVED)] = None,
) -> None:
    """Value homes in a web page and over HTTP."""
    from hedona.service import server
    from hedona.service.app import create_app
    from hedona.valuation.valuer import load

    files: ServiceOptions = {
        "raster": raster,
        "series": series,
        "encoder": encoder,
        "segmenter": segmenter,
        "text_encoder": text_encoder,
    }
    with server.listen(host, port, token) as listener, suppress(KeyboardInterrupt):
        app = create_app(load(model), token=token, roll=roll, tiles=tiles, tiles_credit=tiles_credit, **files)
        server.serve(app, listener)


def register(app: typer.Typer) -> None:
    app.command()(serve)
