"""Where batches of nodes run."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from threadpoolctl import threadpool_limits

from netid.network.settings import whole_number

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the batches done, and the batches in all."""


class Workers:
    """Threads on this machine, each with one BLAS thread. Use it as a context manager."""

    def __init__(self, jobs: int | None = None, progress: Progress | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.jobs = cores if jobs in (None, -1) else whole_number("jobs", jobs, 1, 4096)
        self.progress = progress or (lambda stage, done, total: None)

    def __enter__(self) -> "Workers":
        self.limits = threadpool_limits(1, "blas")
        self.pool = ThreadPoolExecutor(self.jobs)
        return self

    def __exit__(self, *error: object) -> None:
        self.pool.shutdown(cancel_futures=True)
        self.limits.restore_original_limits()

    def local(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """``map`` in this process, for work that shares memory."""
        return self.pool.map(function, items) if self.jobs > 1 else map(function, items)

    def run(self, stage: str, function: Callable[..., list[Any]], shared: Any, batches: Sequence[tuple]) -> list[Any]:
        """The lists ``function(shared, *batch)``, joined in order. ``shared`` is large, and seldom changes."""
        results: list[Any] = []
        self.progress(stage, 0, len(batches))
        for done, part in enumerate(self.local(lambda batch: function(shared, *batch), batches), 1):
            results += part
            self.progress(stage, done, len(batches))
        return results
