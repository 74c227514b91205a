"""Writing files so that a failure leaves the earlier ones whole."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hedona.core.errors import HedonaError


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


def refuse_overwriting(output: Path, *sources: Path | None) -> None:
    """Stop before an output replaces one of the command's own inputs."""
    for source in sources:
        if source is not None and source.exists() and output.exists() and output.samefile(source):
            raise HedonaError(f"{output} is also an input. Choose another name for the output.")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
