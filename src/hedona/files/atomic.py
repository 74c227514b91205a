"""Writing files so that a failure leaves the earlier ones whole."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hedona.core.errors import HedonaError, require_extra


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a scratch path with the target's name, and move it into place if the block ends well."""
    if target.is_dir():
        raise HedonaError(f"{target} is a folder. Name a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".hedona-") as scratch:
        draft = Path(scratch, target.name)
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


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
