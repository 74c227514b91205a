"""The model folder: written whole or not at all, and checked when it is opened."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hedona.core.errors import HedonaError
from hedona.core.version import VERSION
from hedona.files.atomic import checksum

MANIFEST = "manifest.json"
FORMAT = "hedona-model"
FORMAT_VERSION = 1


def _files(folder: Path) -> dict[str, Path]:
    """Hidden files are what file managers leave behind."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path for path in paths if path != folder / MANIFEST}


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
        raise HedonaError(f"The model {folder} is damaged: its {MANIFEST} is incomplete.")
    return manifest


def check_replaceable(folder: Path) -> None:
    """A model may replace an empty folder or another model, and nothing else."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        own = _read_manifest(folder)["checksums"]
    except HedonaError as error:
        raise HedonaError(f"{error} It will not be overwritten: choose another name.") from None
    for name in sorted(_files(folder).keys() - own.keys()):
        raise HedonaError(f"{folder} holds {name}, which is no part of a model. Move it, or choose another name.")


@contextmanager
def writing_model(folder: Path, facts: dict[str, Any]) -> Iterator[Path]:
    """Yield a scratch folder. If the block ends well, it gets its manifest and takes the model's place."""
    folder = folder.resolve()
    check_replaceable(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".hedona-"))
    draft, previous = scratch / "new", scratch / "previous"
    try:
        draft.mkdir()
        yield draft
        checksums = {name: checksum(path) for name, path in _files(draft).items()}
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "package_version": VERSION}
        text = json.dumps(head | facts | {"checksums": checksums}, indent=2, ensure_ascii=False)
        (draft / MANIFEST).write_text(text, encoding="utf-8")
        if folder.exists():
            folder.rename(previous)
        draft.rename(folder)
    finally:
        if previous.exists() and not folder.exists():
            previous.rename(folder)
        shutil.rmtree(scratch)


def open_model(folder: Path) -> dict[str, Any]:
    """The manifest of a model that is whole and that this release can read."""
    manifest = _read_manifest(folder)
    if manifest["format_version"] > FORMAT_VERSION:
        raise HedonaError(
            f"The model {folder} has format {manifest['format_version']}, from a newer Hedona "
            f"({manifest.get('package_version')}). This one reads up to format {FORMAT_VERSION}: upgrade it."
        )
    files = _files(folder)
    for name, expected in manifest["checksums"].items():
        if name not in files or checksum(files[name]) != expected:
            fault = "has changed" if name in files else "is missing"
            raise HedonaError(f"The model {folder} is damaged: {name} {fault}. Copy it again, or fit it again.")
    return manifest
