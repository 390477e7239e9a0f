"""Runs functions over the blocks of arrays, on threads or on a Dask cluster."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any

from zarr.storage import StorePath

from .._blocks import Region, Shape, block_shape, regions, usable_cores
from .._compat.zarr import sync
from .._errors import Error
from .._library import thread_count
from .hierarchy import Array
from .options import Options

# Blocks go to a cluster in tasks of up to this size, beside which the scheduler's time for a task is small.
_TASK_BYTES = 1 << 25
# Each worker has this many tasks waiting, so that it is never idle, and no more, so that memory stays bounded.
_TASKS_PER_WORKER = 4
# A small job is still cut into this many tasks for each worker, so that they all finish at about the same time.
_SHARES_PER_WORKER = 16
# Counting a cluster's workers is a request to its scheduler, so it is not done for every task.
_SECONDS_BETWEEN_COUNTS = 2


@dataclass(frozen=True)
class Job:
    """A function to call on each block of an array. Blocks are multiples of `unit`."""

    function: Callable[[Region], Any]
    array: Array
    unit: Shape


class Workers:
    """The threads or the cluster of one run. It also reports the run's progress."""

    def __init__(self, options: Options, stack: ExitStack) -> None:
        self._progress = options.progress
        self._done = 0
        self._expected = 0
        self._client: Any = None
        self._executor: Executor
        self._threads = usable_cores() if options.threads is None else thread_count(options.threads)
        if options.scheduler is None:
            self._executor = stack.enter_context(ThreadPoolExecutor(self._threads))
            return
        from dask.distributed import Client

        self._client = stack.enter_context(Client(options.scheduler, set_as_default=False))
        self._executor = self._client.get_executor(pure=False)

    def _count(self) -> int:
        """A cluster's workers come and go, and an adaptive one has none until it is given tasks."""
        return self._threads if self._client is None else max(1, sum(self._client.nthreads().values()))

    def expect(self, plain_bytes: int) -> None:
        """Adds to the work that the progress is a share of."""
        self._expected += plain_bytes

    def run(self, jobs: Mapping[str, Job], needs: tuple[StorePath, ...] = ()) -> dict[str, list[Any]]:
        """Returns each job's results, in the order of its blocks.

        `needs` are keys that exist here. A worker that lacks one does not share this machine's files, so it would read
        fill values or write where nobody looks.
        """
        results: dict[str, list[Any]] = {name: [] for name in jobs}
        pending: deque[tuple[str, int, Future[list[Any]]]] = deque()

        def collect_oldest() -> None:
            name, plain_bytes, future = pending[0]
            results[name] += future.result()
            pending.popleft()
            self._done += plain_bytes
            if self._progress is not None:
                self._progress(self._done, self._expected)

        window = self._count() * _TASKS_PER_WORKER
        counted = time.monotonic()
        try:
            for name, blocks in self._tasks(jobs):
                job = jobs[name]
                values = sum(prod(part.stop - part.start for part in block) for block in blocks)
                future = self._executor.submit(_run_task, job.function, blocks, needs if self._client else ())
                pending.append((name, values * job.array.dtype.itemsize, future))
                if len(pending) > window:
                    collect_oldest()
                    if time.monotonic() > counted + _SECONDS_BETWEEN_COUNTS:
                        window = self._count() * _TASKS_PER_WORKER
                        counted = time.monotonic()
            while pending:
                collect_oldest()
        finally:
            # No task may write once the caller has cleaned up. A cluster cannot stop one that has started.
            wait([future for _, _, future in pending if self._client or not future.cancel()])
        return results

    def _tasks(self, jobs: Mapping[str, Job]) -> Iterator[tuple[str, list[Region]]]:
        share = sum(job.array.nbytes for job in jobs.values()) // (self._count() * _SHARES_PER_WORKER)
        task_bytes = min(_TASK_BYTES, share) if self._client else 0
        for name, job in jobs.items():
            if not job.array.nbytes:
                continue
            block = block_shape(job.array, job.unit)
            blocks_in_task = max(1, task_bytes // (prod(block) * job.array.dtype.itemsize))
            remaining = regions(job.array.shape, block)
            for first in remaining:
                yield name, [first, *islice(remaining, blocks_in_task - 1)]


def _run_task(function: Callable[[Region], Any], blocks: list[Region], needs: tuple[StorePath, ...]) -> list[Any]:
    for key in needs:
        if not sync(key.exists()):
            raise Error(f"a worker cannot see {key}: the cluster must share the file system, or the stores need URLs")
    return [function(block) for block in blocks]
