"""The one rule for output folders: Hedona lists the files that it wrote, and touches no others."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.files.atomic import atomic_file, check_writable, checksum, refuse_overwriting, scratch_folder

# The part of an output folder that is for Hedona to read, and not for people.
RECORDS = ".hedona"

# Each file's checksums, by its path in the folder. A file has two only while it is being replaced.
Listing = dict[str, list[str]]


@dataclass(frozen=True)
class OutputFolder:
    """The files that one kind of work, the `owner`, keeps in a folder that it may share with others.

    A file is the owner's while its manifest lists it and its content is as it was written. One that the user has
    changed since is the user's.
    """

    path: Path
    owner: str

    @property
    def _manifest(self) -> Path:
        return self.path / RECORDS / f"{self.owner}.files.json"

    def _listing(self) -> Listing:
        try:
            listing = json.loads(self._manifest.read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}
        return listing if isinstance(listing, dict) else {}

    def _record(self, listing: Listing) -> None:
        with atomic_file(self._manifest) as draft:
            draft.write_text(json.dumps(listing, indent=1), encoding="utf-8")

    def _is_own(self, name: str, listing: Listing) -> bool:
        file = self.path / name
        if name not in listing or not file.is_file():
            return False
        return file.resolve().is_relative_to(self.path.resolve()) and checksum(file) in listing[name]

    def holds(self, name: str) -> bool:
        """Whether the folder has the owner's own file of this name."""
        return self._is_own(name, self._listing())

    def may_write(self, name: str) -> bool:
        """Whether nothing of the user's has this name."""
        return not (self.path / name).exists() or self.holds(name)

    def _refuse_others_files(self, names: Iterable[str], listing: Listing) -> None:
        for name in names:
            file = self.path / name
            if not file.exists() or self._is_own(name, listing):
                continue
            if name in listing:
                cause = "has changed since Hedona wrote it"
            else:
                cause = "is not listed as a file that this command wrote"
            raise HedonaError(f"{file} {cause}, and could be lost. Move it away, or choose another folder.")

    def check(self, names: Iterable[str], *sources: Path | str | None) -> None:
        """Refuse, before the work starts, a folder where `names` cannot be written or would replace a user's file."""
        names = list(names)
        check_writable(self.path, folder=True)
        # A file of the folder is tried too, since the folder itself may be a model's.
        check_writable(self._manifest)
        listing = self._listing()
        for name in [*names, *listing]:
            refuse_overwriting(self.path / name, *sources)
        self._refuse_others_files(names, listing)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch folder. If the block ends well, its files take the place of all that the owner had.

        An earlier run's other files go, so that they cannot pass for this one's.
        """
        self.check([])
        with scratch_folder(self.path, self.path) as scratch:
            yield scratch
            drafts = {file.relative_to(scratch).as_posix(): file for file in scratch.rglob("*") if file.is_file()}
            self._replace_with(dict(sorted(drafts.items())))

    def _replace_with(self, drafts: dict[str, Path]) -> None:
        earlier = self._listing()
        self._refuse_others_files(drafts, earlier)
        written = {name: [checksum(draft)] for name, draft in drafts.items()}
        # Both runs are listed first, so that a stop halfway leaves no file that the next run would take for a user's.
        self._record({name: earlier.get(name, []) + written.get(name, []) for name in earlier | written})
        for name, draft in drafts.items():
            target = self.path / name
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        for name in earlier.keys() - written.keys():
            if self._is_own(name, earlier):
                self._remove(self.path / name)
        self._record(written)

    def _remove(self, file: Path) -> None:
        file.unlink()
        with suppress(OSError):  # its folder goes only if nothing else is in it
            file.parent.rmdir()
