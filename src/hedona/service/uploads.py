"""Files that come with a request. They are stored under names of our own, and only while it lasts."""

import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from starlette.datastructures import FormData, UploadFile

from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Kind
from hedona.core.options import Inputs
from hedona.service.limits import MAX_TABLE_ROWS, MAX_UNPACKED_BYTES
from hedona.service.request_errors import RequestError, visitors_words
from hedona.tables.io.reading import is_workbook, read_batches
from hedona.tables.io.workbooks import stored_as_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_PACKED = (b"\x1f\x8b", b"PAR1")
_PART = re.compile(r"(photos|aerial|street)(?:\.([0-9]{1,6}))?")


@dataclass(frozen=True)
class UploadedPictures:
    """`columns` has each home's stored paths by kind, and `names` the sender's name for each path, in their order."""

    columns: dict[str, Column]
    names: dict[str, str]


NO_PICTURES = UploadedPictures({}, {})


@dataclass(frozen=True)
class UploadedTable:
    """A table read as text. Of a workbook, `stored_as_text` has for each column the cells that really are text."""

    cells: pl.DataFrame
    stored_as_text: list[set[str]] | None


def _stored(upload: UploadFile, path: Path) -> Path:
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file)
    return path


def uploaded_pictures(form: FormData, homes: int, kinds: Collection[str], folder: Path) -> UploadedPictures:
    """Parts are named for their kind, and among several homes for the home's place too: `photos.0`."""
    paths: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    names = {}
    for number, (name, upload) in enumerate(form.multi_items()):
        if name == "request":
            continue
        if not (part := _PART.fullmatch(name)):
            raise RequestError.of(f"There is no part '{name[:80]}'. Send request, photos, aerial or street.", name)
        if not isinstance(upload, UploadFile):
            raise RequestError.of(f"'{name}' should be a file, and not its name or address.", name)
        if part[1] not in kinds:
            raise RequestError.of(f"The model was fitted without '{part[1]}', so it cannot use them.", name)
        if int(part[2] or 0) >= homes or (part[2] is None and homes > 1):
            raise RequestError.of(f"'{name}' belongs to none of the homes. The first home's is '{part[1]}.0'.", name)
        path = str(_stored(upload, folder / f"upload-{number}"))
        paths[part[1]][int(part[2] or 0)].append(path)
        names[path] = upload.filename or name
    cells = {kind: (tuple(of.get(row, ())) or None for row in range(homes)) for kind, of in paths.items()}
    columns = {f"@{kind}": Column(Kind.PICTURES, np.fromiter(cells[kind], object, homes), kind, kind) for kind in cells}
    return UploadedPictures(columns, names)


def _check_plain(path: Path, name: str) -> None:
    """Map formats can point to other files and addresses, and packed ones can be far larger than they look."""
    with path.open("rb") as file:
        if not name.lower().endswith(TABLE_SUFFIXES) or file.read(4).startswith(_PACKED):
            raise HedonaError(f"Only plain tables are accepted: {', '.join(TABLE_SUFFIXES)}.")
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise HedonaError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES >> 20} MB, which is the limit.")


def uploaded_table(form: FormData, folder: Path) -> UploadedTable:
    upload = form.get("file")
    if not isinstance(upload, UploadFile):
        raise RequestError.of("Send the table as multipart/form-data, in a file part named 'file'.", "file")
    path = _stored(upload, folder / "table")
    try:
        _check_plain(path, upload.filename or "")
        table = next(read_batches(path, Inputs(), MAX_TABLE_ROWS + 1))
    except HedonaError as error:
        raise RequestError.of(visitors_words(error).replace(str(path), "The file"), "file") from None
    except zipfile.BadZipFile:
        raise RequestError.of("The workbook is damaged. Save it again.", "file") from None
    if not 0 < table.height <= MAX_TABLE_ROWS:
        raise RequestError.of(f"The table should have 1 to {MAX_TABLE_ROWS:,} homes.", "file")
    return UploadedTable(table, stored_as_text(path) if is_workbook(path) else None)
