import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import netid
from netid.cli import program
from netid.regression.classic import hankel
from netid.regression.classic.vector import JointGram, VectorFit, step, vector_kernels
from netid.regression.kernels import Kernel
from netid.simulate import shared_dynamics


def regression(seed, rows=25, groups=2, width=3, outputs=2):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, groups * width))
    y = x[:, :width] @ np.outer(0.6 ** np.arange(width), rng.uniform(1, 2, outputs))
    y += rng.standard_normal(y.shape)
    return x, y, JointGram(x.T @ x, x.T @ y, y.T @ y, rows)


@pytest.fixture(scope="module")
def frame():
    return shared_dynamics(outputs=3, samples=150, noise=0.3)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1000))
def test_vector_kernels_equal_the_stacked_gaussian_model(seed):
    x, y, gram = regression(seed)
    rng = np.random.default_rng(seed)
    coupling, noise = (np.cov(rng.standard_normal((2, 6))) for _ in range(2))
    kernel, lambdas = Kernel("tc", 0.7), np.array([1.5, rng.choice([0, 0.3])])
    fit = step(gram, 3, VectorFit(kernel, lambdas, coupling, noise, gram.xy), True)[0]
    prior = np.kron(coupling, np.kron(np.diag(lambdas), kernel.matrix(3) / np.trace(kernel.matrix(3))))
    design, stacked = np.kron(np.eye(2), x), y.T.ravel()
    covariance = design @ prior @ design.T + np.kron(noise, np.eye(len(y)))
    solved = np.linalg.solve(covariance, stacked)
    np.testing.assert_allclose(fit.coef.T.ravel(), prior @ design.T @ solved, atol=1e-8)
    assert fit.objective == pytest.approx((np.linalg.slogdet(covariance)[1] + stacked @ solved) / 2)


@pytest.mark.parametrize("coupled", [True, False])
def test_an_idle_source_loses_its_lambda(coupled):
    fit = vector_kernels(regression(0, rows=400, groups=4, outputs=3)[2], 3, coupled)
    assert fit.lambdas[1:].max() < 0.05 * fit.lambdas[0] and 0 in fit.lambdas
    np.testing.assert_allclose(fit.noise, np.eye(3), atol=0.2)


def test_the_hankel_rank_is_the_order():
    rng = np.random.default_rng(0)
    poles, into, out = np.array([0.9, -0.5, 0.3]), rng.standard_normal((2, 3)), rng.standard_normal((3, 4))
    coef = np.einsum("gs,ks,so->gko", into, poles ** np.arange(8)[:, None], out)
    assert np.linalg.matrix_rank(coef.ravel()[hankel.layout(2, 8, 4)]) == 3


@pytest.mark.parametrize("penalty", [0.0, 3.0, 20.0, 1e4])
def test_admm_reaches_the_minimum_of_cvxpy(penalty):
    gram, factor, cells = regression(1, width=5)[2], np.eye(10), hankel.layout(2, 5, 2)
    fast, exact = (solve(gram, factor, cells, penalty) for solve in (hankel.minimise, hankel.convex_program))
    np.testing.assert_allclose(fast, exact, atol=1e-3)


@pytest.mark.parametrize("method", ["hankel", "kernel"])
def test_short_records_are_predicted_better_than_node_by_node(method):
    ratios = []
    for seed in range(4):
        frame = shared_dynamics(seed=seed, outputs=5, samples=600)
        together = netid.joint(frame[:100], "u0", method=method).predict(frame)
        network = netid.infer(frame[:100], raw=True, inputs="u0")
        apart = pd.concat([network[name].predict(frame) for name in together], axis=1)
        errors = [((each - frame[list(each)])[100:] ** 2).mean().mean() for each in (together, apart)]
        ratios.append(errors[0] / errors[1])
    assert np.mean(ratios) < 0.95


@pytest.mark.parametrize("method", ["hankel", "kernel"])
def test_units_offsets_and_column_order_do_not_matter(frame, method):
    units = pd.Series([1e-3, 50, 1, 1e4], frame.columns)
    plain = netid.joint(frame, "u0", method=method).predict(frame)
    other = (frame * units + 9).iloc[:, ::-1]
    predicted = (netid.joint(other, "u0", method=method).predict(other) - 9) / units
    np.testing.assert_allclose(predicted[plain.columns], plain, atol=1e-3)


@pytest.mark.parametrize("order", [1, 2])
def test_the_order_is_usually_found(order):
    found = [netid.joint(shared_dynamics(seed=seed, outputs=4, order=order), "u0").order for seed in range(8)]
    assert found.count(order) >= 6


def test_the_result_is_scored_and_drawn(frame):
    result = netid.joint(frame, "u0")
    assert result.penalty == result.validation.idxmin()
    assert result.cod(frame).min() > 0.5 and result.filters.shape == (30, 4)
    ax = netid.plot.hankel(result, Figure().add_subplot())
    assert [bar.get_height() for bar in ax.patches] == list(result.singular_values[:12])


def test_both_solvers_give_one_result(frame):
    fast, exact = (netid.joint(frame, "u0", lags=4, solver=solver) for solver in ("admm", "cvxpy"))
    np.testing.assert_allclose(fast.filters, exact.filters, atol=1e-3)


@pytest.mark.parametrize("method", ["hankel", "kernel"])
def test_awkward_records(frame, method):
    awkward = frame.assign(still=1.0, copy=frame["y0"])
    awkward.loc[40:43, "y1"] = np.nan
    result = netid.joint([awkward[:70], awkward[70:]], "u0", method=method, lags=5)
    assert list(result.nodes) == ["y0", "y1", "y2", "copy"] and result.cod(awkward).min() > 0.5
    noise = np.random.default_rng(0).standard_normal((300, 3))
    assert netid.joint(noise[:150], method=method).cod(noise[150:]).min() > -0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pard"}, "hankel or kernel"),
        ({"solver": "scs"}, "admm or cvxpy"),
        ({"penalty": -1}, "at least 0"),
        ({"method": "kernel", "penalty": 1}, "belong to"),
        ({"inputs": ["u0", "y0", "y1", "y2"]}, "No output"),
        ({"lags": 200}, "at most 600"),
        ({"lags": 60, "solver": "cvxpy"}, "too large"),
    ],
)
def test_bad_options_are_refused(frame, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.joint(frame, **options)


def test_outputs_that_never_overlap_are_refused(frame):
    with pytest.raises(netid.InputError, match="'y0' has the fewest"):
        netid.joint(frame.assign(y0=frame["y0"][:60], y1=frame["y1"][60:]))


def test_command(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("data.csv", index=False)
    result = netid.joint(frame, "u0")
    done = CliRunner().invoke(program, "joint data.csv --inputs u0 -o filters.csv -o order.svg")
    assert done.exit_code == 0 and result.summary() in done.stdout
    written = pd.read_csv("filters.csv", index_col=[0, 1])
    np.testing.assert_allclose(written, result.filters, atol=1e-6)
    assert f"about {result.order} state" in (tmp_path / "order.svg").read_text()


def test_one_cholesky_factor_gives_the_step_of_the_eigendecomposition():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((40, 12)), rng.standard_normal((40, 3))
    gram, noise = JointGram(x.T @ x, x.T @ y, y.T @ y, 40), y.T @ y / 40
    fast, direct = (
        step(gram, 4, VectorFit(Kernel("tc", 0.7), np.array([1, 0, 2.0]), coupling, noise, gram.xy), False)
        for coupling in (noise, noise.copy())
    )
    for name in ("coef", "objective", "lambdas", "noise"):
        np.testing.assert_allclose(getattr(fast[1], name), getattr(direct[1], name), atol=1e-10)
