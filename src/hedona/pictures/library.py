"""Picture files known by their content, so that neither a name nor an order changes a result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.progress import track
from hedona.encoders.cache import Record
from hedona.encoders.faults import UNREADABLE, PictureError
from hedona.encoders.jobs import EncoderJob
from hedona.files.atomic import checksum
from hedona.pictures.decoding import check_file

PLACEHOLDER = "placeholder"
_GROUPS_AT_ONCE = 256


@dataclass(frozen=True)
class Picture:
    path: str
    record: Record


def embeddings_of(pictures: Sequence[Picture]) -> Floats:
    """A row for each picture. A panorama's is the mean of its crops."""
    return np.stack([picture.record["embedding"].mean(axis=0, dtype=np.float32) for picture in pictures])


class Library:
    """`digests` has each usable path, and `faults` says what is wrong with each of the others."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.digests: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        for path in track(dict.fromkeys(paths), "Reading pictures"):
            try:
                check_file(path)
                self.digests[path] = checksum(Path(path))
            except PictureError as error:
                self.faults[path] = error.fault
            except OSError:
                self.faults[path] = UNREADABLE

    def reject(self, faults: dict[str, str]) -> None:
        """Set aside every copy of these digests."""
        self.faults |= {path: faults[digest] for path, digest in self.digests.items() if digest in faults}
        self.digests = {path: digest for path, digest in self.digests.items() if digest not in faults}

    def measure(self, jobs: Sequence[EncoderJob], groups: Sequence[Sequence[str]]) -> Iterator[list[Picture]]:
        """Each group's usable, distinct pictures in the order of their digests. Few records are held at a time."""
        for job in jobs:
            self.reject(job.encode_files({digest: path for path, digest in self.digests.items()}))
        for start in range(0, len(groups), _GROUPS_AT_ONCE):
            distinct = [
                {self.digests[path]: path for path in sorted(group, reverse=True) if path in self.digests}
                for group in groups[start : start + _GROUPS_AT_ONCE]
            ]
            found = [job.recall({digest for group in distinct for digest in group}) for job in jobs]
            for group in distinct:
                yield [
                    Picture(group[digest], {name: rows for of_job in found for name, rows in of_job[digest].items()})
                    for digest in sorted(group)
                ]
