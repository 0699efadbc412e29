"""Batches on a Dask cluster. Only a run that asks for a cluster imports this module."""

import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from itertools import takewhile
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from netid import __version__
from netid.errors import InputError
from netid.network.parallel.blas import one_blas_thread

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
_RESUME = "With a checkpoint, a new run goes on where this one stopped."
_LOST = f"The scheduler was lost, or cancelled the work. {_RESUME}"


class _Parcel:
    """Shared data. It travels as one pickle, so that its arrays arrive aligned and writable.

    Dask takes it to be small, and so spreads the batches that need it over all workers.
    """

    def __init__(self, content: Any) -> None:
        self.content = content

    def __reduce__(self) -> tuple:
        return _unpack, (pickle.dumps(self.content, protocol=4),)


def _unpack(packed: bytes) -> _Parcel:
    return _Parcel(pickle.loads(packed))


def _work(function: Callable[..., list[Any]], shared: int, own: tuple, *parcels: _Parcel) -> _Parcel:
    """The first ``shared`` parcels make the first argument; the other parcels and ``own`` follow it."""
    items = tuple(parcel.content for parcel in parcels)
    with one_blas_thread():
        return _Parcel(function(items[:shared], *items[shared:], *own))


def _common_start(batches: Iterable[tuple]) -> tuple:
    """The leading arguments that are one object in all batches, such as a round's background."""
    columns = takewhile(lambda items: all(item is items[0] for item in items), zip(*batches, strict=True))
    return tuple(items[0] for items in columns)


class Cluster:
    """Runs batches as Dask tasks.

    Each shared item is the result of a task of its own. A worker fetches it once, and if every worker
    that holds it dies, the scheduler makes it again.
    """

    def __init__(self, client: Client) -> None:
        self.client = client
        self._held: dict[int, tuple[Any, Future, list[Future]]] = {}
        self._running: list[Future] = []

    def execute(
        self, function: Callable[..., list[Any]], shared: tuple, batches: Mapping[int, tuple]
    ) -> Iterator[tuple[int, list[Any]]]:
        """Each batch's place and result, as they finish."""
        finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        name = f"{function.__name__}-{uuid.uuid4().hex}"
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                common = _common_start(batches.values())
                parcels, work = self._share(shared + common), partial(_work, function, len(shared))
                places = {
                    self.client.submit(partial(work, batch[len(common) :]), *parcels, key=(name, i)): i
                    for i, batch in batches.items()
                }
            self._running = list(places)
            for future in places:
                future.add_done_callback(finished.put)
            for _ in places:
                future = self._next(finished)
                yield places[future], future.result().content
                future.release()
        except KilledWorker as error:
            raise InputError(
                f"Several workers died on the same batch; give each more memory or fewer threads. {_RESUME}"
            ) from error
        except (OSError, CancelledError, ClosedClientError) as error:
            raise InputError(_LOST) from error

    def close(self) -> None:
        """Leave nothing on the cluster."""
        self._drop(keep=set())
        for future in self._running:
            future.release()

    def workers(self) -> int:
        """How many workers there are. With none, wait a while for one."""
        deadline = time.monotonic() + WORKER_SECONDS
        while self.client.status != "running" or not (count := len(self.client.nthreads())):
            if self.client.status not in ("running", "connecting") or time.monotonic() > deadline:
                raise InputError(
                    f"The cluster has had no worker for {WORKER_SECONDS} s. Start one with `dask worker "
                    f"ADDRESS`. {_RESUME}"
                    if self.client.status == "running"
                    else _LOST
                )
            time.sleep(0.2)
        return count

    def _next(self, finished: "queue.SimpleQueue[Future]") -> Future:
        while True:
            try:
                return finished.get(timeout=2)
            except queue.Empty:
                self.workers()

    def _share(self, shared: tuple) -> list[Future]:
        self._drop(keep={id(item) for item in shared})
        workers = self.workers()
        for item in shared:
            if id(item) not in self._held:
                parcel = self.client.submit(partial(_Parcel, item), key=f"data-{uuid.uuid4().hex}")
                self._held[id(item)] = item, parcel, []
            # Between stages, Dask would drop all copies but one. It keeps one for each task that waits for
            # the data, so these tasks wait for a worker that never comes.
            _, parcel, pins = self._held[id(item)]
            while len(pins) < workers:
                pins.append(
                    self.client.submit(id, parcel, key=f"pin-{uuid.uuid4().hex}", workers=["netid-pin"])
                )
        return [self._held[id(item)][1] for item in shared]

    def _drop(self, keep: set[int]) -> None:
        for key in set(self._held) - keep:
            _, parcel, pins = self._held.pop(key)
            for future in (*pins, parcel):
                future.release()


@contextmanager
def connect(client: Any) -> Iterator[Cluster]:
    """A checked cluster, from a client, which stays open afterwards, or from a scheduler's address."""
    with ExitStack() as stack:
        if isinstance(client, str):
            client = stack.enter_context(_open(client))
        if not isinstance(client, Client) or client.status != "running":
            raise InputError("client must be an open distributed.Client, or the address of a scheduler.")
        cluster = Cluster(client)
        stack.callback(cluster.close)
        cluster.workers()
        _check_versions(client)
        yield cluster


def _open(address: str) -> Client:
    advice = "Give the address that `dask scheduler` prints."
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"The scheduler's address is empty. {advice}")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address} ({error}). {advice}") from error


def _check_versions(client: Client) -> None:
    found = client.run(partial(version, "netid"), on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(partial(version, "netid"))
    except ImportError as error:
        found["the scheduler"] = error
    for place, theirs in found.items():
        if theirs != __version__ and not isinstance(theirs, OSError):  # that worker has just died
            has = f"netid {theirs}" if isinstance(theirs, str) else "no netid"
            raise InputError(f"On the cluster, {place} has {has}. Install netid {__version__} there.")
