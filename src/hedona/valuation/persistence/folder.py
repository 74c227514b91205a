"""The model's folder: written whole or not at all, and checked when it is opened."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from hedona.core.errors import HedonaError
from hedona.core.version import VERSION
from hedona.files.atomic import SCRATCH_PREFIX, checksum, make_scratch_folder

MANIFEST = "manifest.json"
FORMAT = "hedona-model"
FORMAT_VERSION = 2

EXCLUDED = "excluded.csv"
MARKET_INDEX = "market_index.csv"
REVIEW = "review.csv"
# These are for people, who open and save them in spreadsheets. The model never reads them.
TABLES_FOR_PEOPLE = frozenset({EXCLUDED, MARKET_INDEX, REVIEW})

_PREVIOUS = "previous"
# Replacing a model takes two renames. A reader that comes between them waits this long in all, in short steps.
_MAX_ATTEMPTS = 200
_PAUSE_S = 0.01


def check_replaceable(folder: Path) -> None:
    """A model may replace an empty folder or another model, and nothing else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        own_files = _read_manifest(folder)["checksums"]
    except HedonaError as error:
        raise HedonaError(f"{error} It will not be overwritten: choose another name.") from None
    foreign = _files(folder).keys() - own_files.keys()
    if foreign:
        raise HedonaError(
            f"{folder} holds {min(foreign)}, which is no part of a model. Move it, or choose another name."
        )


@contextmanager
def writing_model(folder: Path, provenance: dict[str, Any]) -> Iterator[Path]:
    """Yield a scratch folder. If the block ends well, it gets its manifest and takes the model's place."""
    folder = folder.resolve()
    check_replaceable(folder)
    scratch = make_scratch_folder(folder.parent)
    draft = scratch / "new"
    previous = scratch / _PREVIOUS
    try:
        draft.mkdir()
        yield draft
        _write_manifest(draft, provenance)
        if folder.exists():
            folder.rename(previous)
        draft.rename(folder)
    finally:
        if previous.exists() and not folder.exists():
            previous.rename(folder)
        shutil.rmtree(scratch)


@contextmanager
def opening_model(folder: Path) -> Iterator[tuple[int, dict[str, IO[bytes]]]]:
    """Yield the format version and the open files of a model that is whole and that this release can read.

    Each file is checked through the handle that is then read, so all belong to one model even if another process
    is replacing it.
    """
    for attempts_left in reversed(range(_MAX_ATTEMPTS)):
        manifest_before = _manifest_identity(folder)
        with ExitStack() as handles:
            try:
                opened = _open_checked(folder, handles)
            except HedonaError:
                is_replaced = _is_between_renames(folder) or _manifest_identity(folder) != manifest_before
                if not (is_replaced and attempts_left):
                    raise
            else:
                yield opened
                return
        time.sleep(_PAUSE_S)


def check_model(folder: Path) -> None:
    """Refuse a model that is damaged or too new, without loading it."""
    with opening_model(folder):
        pass


def _open_checked(folder: Path, handles: ExitStack) -> tuple[int, dict[str, IO[bytes]]]:
    manifest = _read_manifest(folder)
    if manifest["format_version"] > FORMAT_VERSION:
        raise HedonaError(
            f"The model {folder} has format {manifest['format_version']}, from a newer Hedona "
            f"({manifest.get('package_version')}). This one reads up to format {FORMAT_VERSION}: upgrade it."
        )
    files: dict[str, IO[bytes]] = {}
    for name, expected in manifest["checksums"].items():
        if name in TABLES_FOR_PEOPLE:
            continue
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise _damaged(folder, f"its {MANIFEST} names a file outside it")
        try:
            file = handles.enter_context((folder / name).open("rb"))
        except FileNotFoundError:
            raise _damaged(folder, f"{name} is missing") from None
        if hashlib.file_digest(file, "sha256").hexdigest() != expected:
            raise _damaged(folder, f"{name} has changed")
        file.seek(0)
        files[name] = file
    return manifest["format_version"], files


def _damaged(folder: Path, fault: str) -> HedonaError:
    return HedonaError(f"The model {folder} is damaged: {fault}. Restore it from a copy.")


def _manifest_identity(folder: Path) -> tuple[int, int] | None:
    """What tells one save from the next."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _is_between_renames(folder: Path) -> bool:
    return not folder.exists() and any(folder.resolve().parent.glob(f"{SCRATCH_PREFIX}*/{_PREVIOUS}"))


def _files(folder: Path) -> dict[str, Path]:
    """All but the manifest, and the hidden files and locks that file managers and spreadsheets leave behind."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith((".", "~$")))
    return {path.relative_to(folder).as_posix(): path for path in paths if path != folder / MANIFEST}


def _write_manifest(folder: Path, provenance: dict[str, Any]) -> None:
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": VERSION,
        **provenance,
        "checksums": {name: checksum(path) for name, path in _files(folder).items()},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), encoding="utf-8")


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise HedonaError(f"{folder} is not a Hedona model: it has no {MANIFEST}.") from None
    except ValueError:
        raise HedonaError(f"{folder} is damaged, or is not a Hedona model: its {MANIFEST} cannot be read.") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise HedonaError(f"{folder} is not a Hedona model: its {MANIFEST} is another program's.")
    if not isinstance(manifest.get("format_version"), int) or not isinstance(manifest.get("checksums"), dict):
        raise _damaged(folder, f"its {MANIFEST} is incomplete")
    return manifest
