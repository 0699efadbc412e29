import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import netid
from netid.network.parallel import memory
from netid.network.parallel.workers import Workers


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_threads_change_nothing(frame, assert_local_result):
    reports = []
    assert_local_result(netid.infer(frame, jobs=3, progress=lambda *report: reports.append(report)))
    last = {stage: done == total for stage, done, total in reports}
    assert len(last) >= 3 and all(last.values())


def test_blas_is_limited_until_the_last_of_overlapping_runs_ends(assert_local_result):
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), Workers(), Workers()
        first.__enter__()
        with second:
            first.__exit__()
            assert second.run("", lambda shared: [blas_threads()], (), [(), ()]) == [{1}, {1}]
        assert blas_threads() == before


def test_a_job_that_cannot_fit_is_refused_before_it_starts():
    wide = np.random.default_rng(0).standard_normal((40, 3000))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "memory_available", lambda: 1e8)
        with pytest.raises(netid.InputError, match=r"3,000 channels x 40 rows need about .* GB.*--columns"):
            netid.infer(wide, progress=lambda *_: pytest.fail("the work started"))
    assert 1e7 < memory.memory_available() < memory.memory_needed(10**6, 10**6, 10**6)


def test_a_container_bounds_memory_and_threads(monkeypatch):
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: SimpleNamespace(limit=1000))
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert (memory.memory_available(), Workers().jobs, Workers(8).jobs) == (0, 3, 8)


def test_the_memory_estimate_is_near_what_is_allocated(assert_local_result):
    values = np.random.default_rng(0).standard_normal((15_000, 40))
    tracemalloc.start()
    netid.infer(values, lags=2, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.4 < memory.memory_needed(*values.shape, targets=40) / peak < 2.5
