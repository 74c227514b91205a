"""`hedona photos`"""

from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import AsJson, Seed
from hedona.cli.output import print_json, print_table
from hedona.core.errors import HedonaError


def photos(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Photos, as <id>/*, <id>.jpg or <id>_*.jpg.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")],
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="A SigLIP model's hub name or folder.")] = None,
    picture_size: Annotated[int | None, typer.Option(metavar="PIXELS", help="The side to encode photos at.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Sort photos, pick the best of each room, and make montages."""
    from hedona.pictures.album import sort_photos, write_montages
    from hedona.pictures.contact_sheet import write_contact_sheet
    from hedona.pictures.encoder import Encoder
    from hedona.pictures.matching import group_files
    from hedona.tables.io.writing import write_table

    if not (groups := group_files(folder)):
        raise HedonaError(f"{folder} holds no pictures named <id>/*, <id>.jpg or <id>_*.jpg.")
    source = folder.resolve()
    if output.resolve().is_relative_to(source) or source in (output.resolve() / n for n in ("organised", "shuffled")):
        raise HedonaError(f"Results in {output} would mix with the photos. Choose a folder outside {folder}.")
    table = sort_photos(groups, Encoder.pin(encoder, picture_size))
    write_table(table, output / "photos.csv")
    montages = write_montages(table, output, seed)
    write_contact_sheet(table, output)
    counts = table.group_by("kept", "label").len().sort("kept", "len", "label", descending=[True, True, False]).rows()
    if as_json:
        kept, dropped = ({label: n for is_kept, label, n in counts if is_kept is side} for side in (True, False))
        print_json({"homes": len(groups), "montages": montages, "kept": kept, "dropped": dropped})
    else:
        rows = [(label, "kept" if kept else "dropped", count) for kept, label, count in counts]
        print_table(f"{len(table):,} photos of {len(groups):,} homes", ["Shows", "Outcome", "Photos"], rows)


def register(app: typer.Typer) -> None:
    app.command()(photos)
