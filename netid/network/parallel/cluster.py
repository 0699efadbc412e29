"""Batches on a Dask cluster. Only a run that asks for a cluster imports this module."""

import math
import pickle
import queue
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import takewhile
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from netid.errors import InputError
from netid.network.parallel.blas import one_blas_thread
from netid.network.parallel.identity import code_identity

CONNECT_SECONDS = 5
QUIET_SECONDS = 20  # without a worker, before the user is told why nothing happens
_POLL_SECONDS = 1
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


def _work(
    identity: str, function: Callable[..., list[Any]], shared: int, own: tuple, *parcels: _Parcel
) -> _Parcel:
    """The first ``shared`` parcels make the first argument; the other parcels and ``own`` follow it."""
    _check_identity("a worker", code_identity(), identity)  # it may have joined after the work began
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
        name = f"{function.__name__}-{uuid.uuid4().hex}"
        with _explained():
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                common = _common_start(batches.values())
                parcels, work = (
                    self._share(shared + common),
                    partial(_work, code_identity(), function, len(shared)),
                )
                places = {
                    self.client.submit(partial(work, batch[len(common) :]), *parcels, key=(name, i)): i
                    for i, batch in batches.items()
                }
            for future in self._as_finished(list(places)):
                yield places[future], future.result().content
                future.release()

    def close(self) -> None:
        """Leave nothing on the cluster."""
        self._drop(keep=set())
        for future in self._running:
            future.release()

    def check_code(self) -> None:
        """Refuse a cluster that has another netid, or none."""

        def identity() -> str:  # a local function travels whole, so it runs where netid is absent too
            try:
                from netid.network.parallel.identity import code_identity
            except ImportError:
                return ""
            return code_identity()

        with _explained():
            _check_identity("the scheduler", self.client.run_on_scheduler(identity), code_identity())
            # An adaptive cluster starts workers only for a task that waits.
            for first in self._as_finished([self.client.submit(identity, pure=False)]):
                _check_identity("a worker", first.result(), code_identity())
            for address, theirs in self.client.run(identity, on_error="ignore").items():
                _check_identity(address, theirs, code_identity())

    def _as_finished(self, futures: list[Future]) -> Iterator[Future]:
        """There is no time limit, since a batch queue may take hours to start a worker."""
        finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._running = futures
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in futures:
            yield self._next(finished)

    def _next(self, finished: "queue.SimpleQueue[Future]") -> Future:
        tell_at = time.monotonic() + QUIET_SECONDS
        while True:
            with suppress(queue.Empty):
                return finished.get(timeout=_POLL_SECONDS)
            if self.client.status not in ("running", "connecting"):
                raise InputError(_LOST)
            if self.client.status == "connecting" or self.client.nthreads():
                tell_at = time.monotonic() + QUIET_SECONDS
            elif time.monotonic() > tell_at:
                tell_at = math.inf
                warnings.warn(
                    "The cluster has no worker, and netid is waiting for one. If none is on its way, "
                    "start one with `dask worker ADDRESS`.",
                    stacklevel=1,
                )

    def _share(self, shared: tuple) -> list[Future]:
        self._drop(keep={id(item) for item in shared})
        workers = len(self.client.nthreads())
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
        cluster.check_code()
        yield cluster


def _open(address: str) -> Client:
    advice = "Give the address that `dask scheduler` prints."
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"The scheduler's address is empty. {advice}")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address} ({error}). {advice}") from error


def _check_identity(place: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        has = f"netid {theirs}" if theirs else "an older netid, or none"
        raise InputError(f"On the cluster, {place} has {has}. Install netid {ours} there, and restart it.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise InputError(
            f"Several workers died on the same batch; give each more memory or fewer threads. {_RESUME}"
        ) from error
    except (OSError, CancelledError, ClosedClientError) as error:
        raise InputError(_LOST) from error
