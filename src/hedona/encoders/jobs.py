"""Running an encoder over many files or texts: each distinct one once, a batch at a time, into the cache."""

import hashlib
import json
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.errors import require_extra
from hedona.core.parallel import core_count
from hedona.core.progress import track
from hedona.encoders import cache
from hedona.encoders.cache import Record
from hedona.encoders.faults import UNREADABLE, PictureError
from hedona.encoders.weights import Weights
from hedona.encoders.worker.client import WORKER
from hedona.files.atomic import checksum

logger = logging.getLogger(__name__)

_DECODED_AHEAD = 256
# Part of a text's key, so that no embedding that a cache got from an encoder without its tokenizer is used.
_TOKENIZER = "by its own tokenizer"


@dataclass(frozen=True)
class EncoderJob:
    """A task of the worker with everything that decides its answers. `preprocessing` must describe `crops`."""

    task: str
    weights: Weights
    preprocessing: str = ""
    crops: Callable[[str], Array] | None = None  # a file as uint8 (crops, side, side, 3); a job on texts has none
    settings: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, Array] = field(default_factory=dict)

    @cached_property
    def recipe(self) -> str:
        preprocessing = self.preprocessing if self.crops else f"{self.preprocessing}, {_TOKENIZER}"
        words = json.dumps([self.task, self.weights.revision, preprocessing, self.settings]).encode()
        return hashlib.sha256(words + b"".join(array.tobytes() for array in self.arrays.values())).hexdigest()[:24]

    def recall(self, digests: Iterable[str]) -> dict[str, Record]:
        return dict(cache.recall(self.recipe, digests))

    def _lacking(self, items: Mapping[str, str]) -> list[str]:
        known = {digest for digest, _ in cache.recall(self.recipe, items)}
        return [digest for digest in items if digest not in known]

    def _ask(self, settings: Mapping[str, Any], arrays: Mapping[str, Array], sizes: Mapping[str, int]) -> None:
        """Run a batch, and give each digest its `sizes` rows of the answer."""
        folder = self.weights.picture_folder() if self.crops else self.weights.text_folder()
        settings = {"folder": str(folder), **self.settings, **settings}
        answer = WORKER.call(self.task, settings, {**self.arrays, **arrays})
        ends = zip(sizes.items(), np.cumsum(list(sizes.values())), strict=True)
        records = {
            digest: {name: rows[end - size : end] for name, rows in answer.items()} for (digest, size), end in ends
        }
        cache.remember(self.recipe, records)

    def _decode(self, digest: str, path: str) -> Array | str:
        assert self.crops
        try:
            crops = self.crops(path)
            # A file that changed since it was hashed would be cached as what it no longer is.
            return crops if checksum(Path(path)) == digest else UNREADABLE
        except PictureError as error:
            return error.fault
        except OSError:
            return UNREADABLE

    def _decoded(self, digests: Sequence[str], files: Mapping[str, str]) -> Iterator[tuple[str, Array | str]]:
        """Threads keep a bounded queue of pictures ready, so that the worker does not wait for them."""
        queue: deque[tuple[str, Future[Array | str]]] = deque()
        pool = ThreadPoolExecutor(core_count())
        try:
            for number in range(len(digests)):
                for digest in digests[number + len(queue) : number + _DECODED_AHEAD]:
                    queue.append((digest, pool.submit(self._decode, digest, files[digest])))
                digest, decoding = queue.popleft()
                yield digest, decoding.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def encode_files(self, files: Mapping[str, str]) -> dict[str, str]:
        """Cache a record for each digest's file, and return the fault of each one that has none."""
        lacking, faults = self._lacking(files), {}
        batch: dict[str, Array] = {}
        size = 0
        for digest, crops in track(self._decoded(lacking, files), "Encoding pictures", len(lacking)) if lacking else ():
            if isinstance(crops, str):
                faults[digest] = crops
            else:
                batch[digest] = crops
                size = size or _batch_size()
            if batch and (len(batch) == size or digest == lacking[-1]):
                pixels = np.concatenate(list(batch.values()))
                self._ask({}, {"pixels": pixels}, {digest: len(crops) for digest, crops in batch.items()})
                batch = {}
        if size:
            logger.info("Encoded %s new pictures.", f"{len(lacking) - len(faults):,}")
        return faults

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """A unit row for each of one or more texts."""
        digests = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
        distinct = dict(zip(digests, texts, strict=True))
        if lacking := self._lacking(distinct):
            size = _batch_size()
            for start in track(range(0, len(lacking), size), "Encoding text"):
                batch = lacking[start : start + size]
                self._ask({"texts": [distinct[digest] for digest in batch]}, {}, dict.fromkeys(batch, 1))
        records = self.recall(distinct)
        return np.concatenate([records[digest]["embedding"] for digest in digests], dtype=np.float32)


def _batch_size() -> int:
    require_extra("deep", "A pretrained encoder", "torch", "transformers")
    return int(WORKER.call("batch_size", {}, {})["size"][0])
