"""Parquet data on any file system that Ray reads, mapped through a task in order."""

import math
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

import polars as pl

from hedona.cluster.jobs import TableTask
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.tables.io.reading import read_table

ROWS_A_BATCH = 20_000
ROWS_A_BATCH_WITH_PICTURES = 256


def _table(batch: Any) -> pl.DataFrame:
    return read_table(pl.DataFrame(batch), Inputs())


class _Worker:
    def __init__(self, task: TableTask) -> None:
        self._task = task

    def __call__(self, batch: Any) -> Any:
        # A worker cannot know where its rows lie in the table, only that the first was checked before it started.
        return self._task.run(_table(batch), first_row=1).to_arrow()


class ParquetData:
    """A file, a folder of files, or a URI."""

    def __init__(self, location: str) -> None:
        import pyarrow as pa
        import ray.data

        self.local_path = None if "://" in location else Path(location).resolve()
        ray.data.DataContext.get_current().execution_options.preserve_order = True
        try:
            self._data = ray.data.read_parquet(str(self.local_path or location))
            self.size: int = self._data.count()
        except (pa.ArrowException, ValueError, FileNotFoundError) as error:
            raise HedonaError(f"--ray reads Parquet, and cannot read {location}: {error}") from error
        if not self.size:
            raise HedonaError(f"{location} has no rows.")

    def sample(self, most: int) -> pl.DataFrame:
        """Rows from all over the data, or all of them if there are few."""
        step = math.ceil(self.size / most)
        batches = self._data.iter_batches(batch_size=ROWS_A_BATCH * step, batch_format="pyarrow")
        return pl.concat(_table(batch).gather_every(step) for batch in batches)

    def mapped(self, task: TableTask) -> Iterator[pl.DataFrame]:
        """The task's results, in the data's order. Ray runs a batch again if its worker dies."""
        import ray.data

        # Mistakes in the columns or the flags show here, in plain words, before any worker starts.
        copy(task).run(_table(self._data.take_batch(1, batch_format="pyarrow")), first_row=0)
        resources = ray.cluster_resources()
        has_pictures = bool(task.inputs.photos or task.inputs.aerial or task.inputs.street)
        on_gpus = has_pictures and "GPU" in resources
        workers = max(int(resources["GPU"] if on_gpus else resources.get("CPU", 1)), 1)
        rows = min(ROWS_A_BATCH_WITH_PICTURES if has_pictures else ROWS_A_BATCH, math.ceil(self.size / workers))
        results = self._data.repartition(target_num_rows_per_block=rows).map_batches(
            _Worker,
            fn_constructor_args=(task,),
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers),
            # Reading needs a share of a core too, or a small cluster would wait on itself.
            num_cpus=0.9,
            num_gpus=int(on_gpus),
        )
        written = 0
        for batch in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            written += len(batch)
            yield pl.DataFrame(batch)
        if written != self.size:
            raise HedonaError(f"Ray returned {written:,} rows for {self.size:,}, so nothing was written. Run it again.")
