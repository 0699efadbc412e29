"""Where batches of nodes run: on this machine's threads or on a cluster, unless a checkpoint has them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from netid.errors import InputError
from netid.network.parallel.blas import one_blas_thread
from netid.network.settings import whole_number

if TYPE_CHECKING:
    from netid.network.parallel.checkpoint import Checkpoint

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the parts done, and the parts in all."""
Work = Callable[..., list[Any]]
_MOST_THREADS = 4096  # more is a slip of the hand
_WAKING = 0.2  # seconds between looks for a Ctrl-C


def threads(jobs: int | None) -> int:
    """The number of threads that a ``jobs`` option asks for."""
    if jobs not in (None, -1):
        return whole_number("jobs", jobs, 1, _MOST_THREADS)
    import joblib

    return joblib.cpu_count()  # within the process's affinity and a container's quota


def _silent(stage: str, done: int, total: int) -> None:
    pass


class Workers:
    """Use it as a context manager. ``client`` is a Dask client, or the address of a scheduler."""

    def __init__(
        self,
        jobs: int | None = None,
        progress: Progress | None = None,
        client: Any = None,
        checkpoint: "Checkpoint | None" = None,
    ) -> None:
        self.jobs = threads(jobs)
        self.progress = progress or _silent
        self._client, self._checkpoint, self._stages = client, checkpoint, 0
        self._execute = self._on_threads

    def __enter__(self) -> "Workers":
        with ExitStack() as stack:
            if self._checkpoint:
                stack.enter_context(self._checkpoint)
            if self._client is not None:
                self._execute = stack.enter_context(_cluster(self._client)).execute
            stack.enter_context(one_blas_thread())
            self._pool = ThreadPoolExecutor(self.jobs)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)  # after Ctrl-C, wait for no running batch
        self._stack.close()

    def local(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """``map`` in this process, for work that shares memory."""
        if self.jobs == 1:
            return map(function, items)
        return _in_order(deque(self._pool.submit(function, item) for item in items))

    def local_stage(
        self, stage: str, parallel: bool = True
    ) -> Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]:
        """:meth:`local`, reporting its progress under this name."""

        def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            todo = list(items)
            self.progress(stage, 0, len(todo))
            for done, result in enumerate((self.local if parallel else map)(function, todo), 1):
                self.progress(stage, done, len(todo))
                yield result

        return mapper

    @contextmanager
    def silenced(self) -> Iterator[Progress]:
        """Within the block, stages report nothing; the caller does, through the callback that this gives."""
        report, self.progress = self.progress, _silent
        try:
            yield report
        finally:
            self.progress = report

    def run(self, stage: str, function: Work, shared: tuple, batches: Sequence[tuple]) -> list[Any]:
        """The lists ``function(shared, *batch)``, joined in order.

        The items of ``shared`` are large, and seldom change. For a checkpoint to hold, the same data and
        options must lead to the same calls, in the same order.
        """
        self._stages += 1
        parts = self._checkpoint.load(self._stages) if self._checkpoint else {}
        todo = {place: batch for place, batch in enumerate(batches) if place not in parts}
        if todo:
            self.progress(stage, 0, len(todo))
            for done, (place, part) in enumerate(self._execute(function, shared, todo), 1):
                parts[place] = part
                if self._checkpoint:
                    self._checkpoint.save(self._stages, place, part)
                self.progress(stage, done, len(todo))
        return [result for place in range(len(batches)) for result in parts[place]]

    def _on_threads(
        self, function: Work, shared: tuple, batches: Mapping[int, tuple]
    ) -> Iterator[tuple[int, list[Any]]]:
        if len(batches) == 1:
            return ((place, function(shared, *batch)) for place, batch in batches.items())
        return self.local(lambda place: (place, function(shared, *batches[place])), batches)


def _in_order(futures: deque[Future]) -> Iterator[Any]:
    while futures:
        # An endless wait would miss a Ctrl-C that the system hands to another thread.
        if futures[0].done() or wait([futures[0]], timeout=_WAKING).done:
            yield futures.popleft().result()


def _cluster(client: Any) -> Any:
    try:
        from netid.network.parallel.cluster import connect
    except ImportError as error:
        raise InputError(
            f"A cluster needs Dask ({error}). Install netid with its extra: netid[cluster]."
        ) from error
    return connect(client)
