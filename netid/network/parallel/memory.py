"""Refuse, before it starts, a job that cannot fit in memory."""

from netid.errors import InputError
from netid.network.parallel.workers import threads
from netid.network.settings import Settings
from netid.records import Record
from netid.terms.term import starting_lags

# Bytes beyond the record itself, fitted to the peaks that examples/benchmarks/costs.py measures.
_PER_CELL = 24  # prepared series, single-precision copies, residuals of two rounds
_PER_PAIR = 25  # log-odds, rough evidence, the residuals' correlations
_PER_CHANNEL = 90_000  # the tables of a short list
_PER_THREAD_ROW = 100  # preparing one channel
_PER_DESIGN_CELL = 24  # methods other than the default form the lagged matrix
_ALWAYS_FITS = 200e6


def memory_needed(rows: int, channels: int, targets: int, jobs: int = 1, dense_lags: int = 0) -> float:
    """About how many bytes a fit takes at its peak. ``dense_lags`` is 0 for the default method."""
    fitted = 0.5 + 0.5 * targets / channels
    shared = fitted * (_PER_CELL * rows * channels + _PER_PAIR * channels**2) + _PER_CHANNEL * targets
    return shared + min(jobs, targets) * rows * (_PER_THREAD_ROW + _PER_DESIGN_CELL * channels * dense_lags)


def memory_available() -> float:
    """The bytes that this process can still take."""
    import proclimits
    import psutil

    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - used.vms)
    if budget := proclimits.get_memory_budget():  # a container's hard limit, and never its reservation
        free.append(budget.limit - used.rss)
    return max(min(free), 0)


def check_memory(
    record: Record, settings: Settings, jobs: int | None, targets: int, local: bool = True
) -> None:
    """``local`` is false if a cluster fits the nodes; this process still prepares and pools."""
    (rows, channels), count = record.frame.shape, threads(jobs)
    lags = 0 if settings.pooled or not local else settings.lags or starting_lags(record.runs)
    needed = memory_needed(rows, channels, targets, count, lags)
    if needed < _ALWAYS_FITS or needed <= (free := memory_available()):
        return
    remedies = ["fewer channels (--columns, --exclude)", "fewer rows (a longer --step)"]
    if lags:
        remedies[:0] = ["the default method", "fewer --lags"]
    if count > 1 and memory_needed(rows, channels, targets, 1, lags) <= free:
        remedies.insert(0, "fewer --jobs")
    raise InputError(
        f"{channels:,} channels x {rows:,} rows need about {needed / 1e9:,.1f} GB of memory, and "
        f"{free / 1e9:,.1f} GB is free. Use {', '.join(remedies)}, or a larger machine."
    )
