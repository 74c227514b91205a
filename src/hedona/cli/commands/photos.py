"""`hedona photos`"""

from pathlib import Path
from typing import Annotated

import typer

from hedona.cli.options import AsJson, Seed
from hedona.cli.output import print_json, print_table
from hedona.core.errors import HedonaError
from hedona.files.output_folder import OutputFolder


def photos(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Photos, as <id>/*, <id>.jpg or <id>_*.jpg.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")],
    encoder: Annotated[str | None, typer.Option(metavar="NAME", help="A SigLIP model's hub name or folder.")] = None,
    picture_size: Annotated[int | None, typer.Option(metavar="PIXELS", help="The side to encode photos at.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Sort photos, pick the best of each room, and make montages."""
    from hedona.pictures.album import montage_files, sort_photos, write_montages
    from hedona.pictures.contact_sheet import FIRST_PAGE, write_contact_sheet
    from hedona.pictures.encoder import Encoder
    from hedona.pictures.matching import group_files
    from hedona.tables.io.writing import write_table

    groups = group_files(folder)
    if not groups:
        raise HedonaError(f"{folder} holds no pictures named <id>/*, <id>.jpg or <id>_*.jpg.")
    source = folder.resolve()
    if output.resolve().is_relative_to(source) or source in (output.resolve() / n for n in ("organised", "shuffled")):
        raise HedonaError(f"Results in {output} would mix with the photos. Choose a folder outside {folder}.")
    results = OutputFolder(output, "photos")
    results.check(["photos.csv", FIRST_PAGE, *(name for home in groups for name in montage_files(home))])

    table = sort_photos(groups, Encoder.pin(encoder, picture_size))
    with results.writing() as draft:
        write_table(table, draft / "photos.csv")
        montages = write_montages(table, draft, seed)
        write_contact_sheet(table, draft)

    counts = table.group_by("kept", "label").len().sort("kept", "len", "label", descending=[True, True, False]).rows()
    if as_json:
        kept = {label: count for is_kept, label, count in counts if is_kept}
        dropped = {label: count for is_kept, label, count in counts if not is_kept}
        print_json({"homes": len(groups), "montages": montages, "kept": kept, "dropped": dropped})
    else:
        rows = [(label, "kept" if kept else "dropped", count) for kept, label, count in counts]
        print_table(f"{len(table):,} photos of {len(groups):,} homes", ["Shows", "Outcome", "Photos"], rows)


def register(app: typer.Typer) -> None:
    app.command()(photos)
