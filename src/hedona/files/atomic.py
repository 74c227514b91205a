"""Writing files so that a failure leaves the earlier ones whole."""

import errno
import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hedona.core.errors import HedonaError, require_extra

# A full disk, a used-up quota, and a limit on the size of a file.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SCRATCH_PREFIX = ".hedona-"


def make_scratch_folder(parent: Path) -> Path:
    """A new hidden folder. Not by `mkdtemp`, whose files only their owner can open on Windows, even once moved out."""
    scratch = parent / f"{SCRATCH_PREFIX}{secrets.token_hex(6)}"
    scratch.mkdir(parents=True)
    return scratch


@contextmanager
def scratch_folder(parent: Path, output: Path) -> Iterator[Path]:
    """A temporary folder in `parent` for drafts of `output`. It is removed however the block ends."""
    try:
        scratch = make_scratch_folder(parent)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise HedonaError(f"There is no room to write {_final_path(output)}: {os.strerror(error.errno)}.") from error


def _final_path(path: Path) -> Path:
    """Where a draft inside a scratch folder will end up, which is the name that the user knows."""
    return Path(*(part for part in path.parts if not part.startswith(SCRATCH_PREFIX)))


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a scratch path with the target's name, and move it into place if the block ends well."""
    if target.is_dir():
        raise HedonaError(f"{target} is a folder. Name a file to write.")
    with scratch_folder(target.parent, target) as scratch:
        draft = scratch / target.name
        yield draft
        draft.replace(target)


@contextmanager
def local_stand_in(location: str) -> Iterator[Path]:
    """A path to write to. For a URI it is a scratch file, which is uploaded if the block ends well."""
    if "://" not in location:
        yield Path(location)
        return
    require_extra("ray", "Writing to a URI", "pyarrow")
    from pyarrow.fs import copy_files

    with tempfile.TemporaryDirectory(prefix="hedona-") as scratch:
        draft = Path(scratch, location.partition("?")[0].rpartition("/")[2])
        yield draft
        copy_files(str(draft), location)


def refuse_overwriting(output: Path | str, *sources: Path | str | None) -> None:
    """Stop before an output replaces one of the command's own inputs. Either may be a URI."""
    for source in filter(None, sources):
        both_exist = Path(source).exists() and Path(output).exists()
        if Path(output).samefile(source) if both_exist else "://" in str(source) and output == source:
            raise HedonaError(f"{output} is also an input. Choose another name for the output.")


def _is_model(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        manifest = json.loads((folder / "manifest.json").read_bytes())
        return isinstance(manifest, dict) and manifest.get("format") == "hedona-model"
    return False


def check_writable(output: Path | str, *sources: Path | str | None, folder: bool = False) -> None:
    """Refuse, before the work starts, an output that cannot or must not be written. Nothing is left on disk.

    The output may not be one of the `sources`, or lie inside a model's folder. It is a file unless `folder` is set.
    A URI is only compared with the sources.
    """
    refuse_overwriting(output, *sources)
    if "://" in str(output):
        return
    path = Path(output).resolve()
    if path.is_dir() and not folder:
        raise HedonaError(f"{output} is a folder. Name a file to write.")
    if path.is_file() and folder:
        raise HedonaError(f"{output} is a file. Name a folder to write in.")
    if any(map(_is_model, path.parents)):
        raise HedonaError(f"{output} is inside the model's folder. Write it somewhere else.")

    nearest = path if path.is_dir() else next(parent for parent in path.parents if parent.exists())
    if not nearest.is_dir():
        raise HedonaError(f"{output} cannot be written, since {nearest} is a file.")
    try:
        # Only a trial tells: permission bits say nothing of read-only mounts or access lists.
        tempfile.TemporaryFile(dir=nearest, prefix=SCRATCH_PREFIX).close()
    except OSError as error:
        raise HedonaError(f"{output} cannot be written in {nearest}: {error.strerror}.") from error


def checksum(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
