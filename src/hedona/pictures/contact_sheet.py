"""Sorted photos as pages of captioned thumbnails, a home to a row, for checking by eye."""

from pathlib import Path
from typing import Any

import polars as pl
from PIL import Image, ImageDraw, ImageFont, ImageOps

from hedona.core.progress import track
from hedona.encoders.faults import PictureError
from hedona.files.atomic import atomic_file
from hedona.pictures.decoding import open_picture

FIRST_PAGE = "contact-sheet.jpg"
# A thumbnail and what surrounds it, in pixels.
_WIDTH = 168
_HEIGHT = 126
_CAPTION = 34
_GAP = 8
_MAX_COLUMNS = 10
_ROWS_A_PAGE = 25
_COLOURS = {"best": "#1b7f3b", "kept": "#555555", "dropped": "#c0392b"}


def _draw_cell(page: Image.Image, photo: dict[str, Any], left: int, top: int) -> None:
    pen = ImageDraw.Draw(page)
    font = ImageFont.load_default(12)
    try:
        page.paste(ImageOps.pad(open_picture(photo["file"], _WIDTH), (_WIDTH, _HEIGHT), color="#eeeeee"), (left, top))
    except PictureError:
        pen.line((left, top, left + _WIDTH, top + _HEIGHT), _COLOURS["dropped"])
    verdict = "kept" if photo["kept"] else "dropped"
    if photo["best"]:
        verdict = "best"
    colour = _COLOURS[verdict]
    pen.rectangle((left, top, left + _WIDTH, top + _HEIGHT), outline=colour, width=3)
    name = " ".join(f"{photo['id']}: {Path(photo['file']).name}".split())[:26]
    pen.text((left, top + _HEIGHT + 3), f"{verdict}: {photo['label']}", colour, font)
    pen.text((left, top + _HEIGHT + 17), name, _COLOURS["kept"], font)


def write_contact_sheet(photos: pl.DataFrame, folder: Path) -> None:
    """Write contact-sheet.jpg, then contact-sheet-2.jpg and so on."""
    homes = photos.partition_by("id", maintain_order=True)
    rows = [row for home in homes for row in home.iter_slices(_MAX_COLUMNS)]
    across = _WIDTH + _GAP
    down = _HEIGHT + _CAPTION + _GAP
    for number, start in enumerate(track(range(0, len(rows), _ROWS_A_PAGE), "Making the contact sheet"), 1):
        shown = rows[start : start + _ROWS_A_PAGE]
        page = Image.new("RGB", (_GAP + across * max(map(len, shown)), _GAP + down * len(shown)), "white")
        for line, row in enumerate(shown):
            for column, photo in enumerate(row.iter_rows(named=True)):
                _draw_cell(page, photo, _GAP + column * across, _GAP + line * down)
        with atomic_file(folder / (FIRST_PAGE if number == 1 else f"contact-sheet-{number}.jpg")) as draft:
            page.save(draft, quality=85)
