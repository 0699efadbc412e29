"""Each study in its quick mode, and the findings that a small run can show."""

import runpy
from pathlib import Path

import pytest

import netid

STUDIES = Path(__file__).parents[2] / "examples" / "studies"


@pytest.fixture
def run(monkeypatch):
    """Run a script in its quick mode, and return its globals."""
    monkeypatch.syspath_prepend(STUDIES)

    def script(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, "--quick", *map(str, arguments)])
        return runpy.run_path(str(STUDIES / f"{name}.py"), run_name="__main__")

    return script


def test_armax_runs_every_method_and_reuses_its_cache(run, tmp_path, capsys, monkeypatch):
    study = run("armax", "--cache", tmp_path / "cache", "--figures", tmp_path)
    scores, printed = (
        study["results"].pivot(index="method", columns="experiment", values="COD_1"),
        capsys.readouterr(),
    )
    assert list(scores.index) == study["METHODS"] and (scores > 0.9).all(axis=None)
    assert (scores.loc["oracle"] >= scores.loc["pem-bic-true"] - 1e-9).all()
    assert {path.name for path in tmp_path.glob("*.png")} == {"armax_cod1.png", "armax_codk.png"}

    monkeypatch.setattr(netid, "identify", None)
    run("armax", "--cache", tmp_path / "cache")
    assert capsys.readouterr().out == printed.out


def test_sparsity_fits_agree_with_the_closed_forms(run, tmp_path):
    study = run("sparsity", "--figures", tmp_path)
    for case in ((1, 0.1, 0.0, "pard"), (10, 0.5, 10.0, "mkl")):
        assert study["simulated"](*case, draws=400)[::2] == pytest.approx(
            study["exact"](*case)[::2], rel=0.15
        )
    assert (tmp_path / "sparsity.png").exists()


def test_ard_and_pard_beat_the_group_lasso(run, tmp_path):
    study = run("monte_carlo", "--figures", tmp_path)
    table = study["table"](study["study"](80, experiments=[1])).loc[1]
    error, zeros = table["relative error"], table["zeros found, %"]
    assert 0.075 <= error["ARD"] <= 0.10 and 60 <= zeros["ARD"] <= 72
    assert max(error["ARD"], error["PARD"]) < error["GLasso"]
    assert min(zeros["ARD"], zeros["PARD"]) > 2 * zeros["GLasso"]


def test_both_estimates_of_the_shape_converge(run, tmp_path):
    results = run("convergence", "--figures", tmp_path)["results"].xs(1e12, level=1)
    for way in ("PARD", "WMSE"):
        assert results.filter(like=way).to_numpy() == pytest.approx(
            results.filter(like="limit").to_numpy(), rel=2e-3
        )


def test_timing_lists_every_method(run, capsys):
    methods = run("timing")["METHODS"]
    printed = capsys.readouterr().out
    assert all(f"| {name} |" in printed for name in methods)
