"""The commands, figures, examples and benchmark of forecasts, placement and spillovers."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import netid
from netid.cli import program

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD = "=$x^$ <b>"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with plant.csv, where pump drives tank, and its model."""
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    values = np.random.default_rng(0).standard_normal((400, 3))
    values[2:, 1] += 2 * values[:-2, 0]
    times = pd.date_range("2024-03-13", periods=400, freq="10min", name="time")
    pd.DataFrame(values, times, ["pump", "tank", ODD]).to_csv("plant.csv")
    netid.write(netid.infer("plant.csv"), "model.npz")


def run(line, code=0):
    result = CliRunner().invoke(program, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_step_response_and_plan_commands():
    said = run("step-response model.npz --source pump --target t* -o step.csv -o step.png").stdout
    assert re.match(r"When pump rises by 1 and stays there, tank rises by (1.9|2)", said)
    assert list(pd.read_csv("step.csv")) == ["step", "response", "lower", "upper"]
    Path("plan.csv").write_text("pump\n5\n5\n5\n")
    run("forecast model.npz plant.csv --plan plan.csv -o out.csv")
    assert pd.read_csv("out.csv").query("channel == 'tank'")["mean"].iloc[-1] == pytest.approx(10, abs=1)
    assert "3 rows" in run("forecast model.npz plant.csv --plan plan.csv --steps 4", 2).stderr
    run("forecast plant.csv --plan plan.csv -o plan.csv", 2)
    assert Path("plan.csv").read_text() == "pump\n5\n5\n5\n"


def test_forecast_command():
    said = run("forecast plant.csv --steps 3 --show tank").stdout
    sentence, said = said.split("\n", 1)
    assert sentence.startswith("In 3 steps, tank is expected")
    assert said.count("tank") == 3 and "pump" not in said and "2024-03-15 18:40" in said
    run("forecast model.npz plant.csv --steps 3 --level 0.5 -o out.csv -o out.svg")
    expected = netid.forecast(netid.load("model.npz"), "plant.csv", 3, 0.5).table()
    written = pd.read_csv("out.csv")
    np.testing.assert_allclose(written[["mean", "upper"]], expected[["mean", "upper"]])
    assert written["channel"][2] == f"'{ODD}" and "=$x^$ &lt;b&gt;" in Path("out.svg").read_text()


def test_place_command():
    pd.read_csv("plant.csv").drop(columns="tank").tail(50).to_csv("new.csv", index=False)
    said = run("place plant.csv --count 2 -o out.csv -o out.svg --virtual tank.csv --apply new.csv").stdout
    assert said.startswith("Sensors: pump, =") and len(pd.read_csv("out.csv")) == 3
    assert (
        pd.read_csv("tank.csv")["tank"].corr(pd.read_csv("plant.csv")["tank"][350:].reset_index(drop=True))
        > 0.8
    )


@pytest.mark.parametrize("command", ["responses", "spillovers", "spectra"])
def test_a_model_serves_as_well_as_its_record(command):
    said = run(f"{command} model.npz -o out.csv -o out.svg").stdout
    assert said == run(f"{command} plant.csv").stdout and re.search(r"pump +tank", said)
    assert "pump" in Path("out.csv").read_text() and "pump" in Path("out.svg").read_text()


@pytest.mark.parametrize("command", ["responses", "spectra"])
def test_a_network_without_edges(command):
    assert run(f"{command} plant.csv --exclude pump -o out.csv -o out.svg").stdout.startswith("No ")


def test_least_squares_spillovers():
    assert f"{netid.spillovers('plant.csv', var=2).total:.1f} %" in run("spillovers plant.csv --var 2").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("forecast model.npz", "holds no data"),
        ("forecast model.npz plant.csv --lags 3", "--lags"),
        ("forecast plant.csv -o plant.csv", "overwrite"),
        ("forecast plant.csv --show tnak", "tank"),
        ("spillovers model.npz plant.csv", "not both"),
        ("spillovers model.npz --var 2", "--var"),
        ("place plant.csv --count 3", "count"),
        ("place plant.csv --apply plant.csv", "--virtual"),
        ("place plant.csv --virtual plant.csv", "overwrite"),
    ],
)
def test_bad_usage(line, message):
    assert message in run(line, code=2).stderr


def script(name, capsys, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    monkeypatch.syspath_prepend((EXAMPLES / name).parent)
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out


def test_examples(capsys, monkeypatch):
    ours, repeated = map(float, re.findall(r"(\S+) deviations", script("forecast.py", capsys, monkeypatch)))
    assert ours < repeated
    assert int(re.search(r"explain (\d+)%", script("place_sensors.py", capsys, monkeypatch))[1]) > 60
    assert re.search(r"airlines +-0\.\d", script("spillovers.py", capsys, monkeypatch))
    assert len(list(Path().glob("*.png"))) == 3


def test_benchmark(capsys, monkeypatch):
    said = script("benchmarks/analyses.py", capsys, monkeypatch, "--suites", "placement", "spillovers")
    assert said.count("| yes |") == 2 and max(map(float, re.findall(r"\de[-+]\d+", said))) < 1e-6


def test_backtest_command_and_a_single_series():
    said = run("backtest plant.csv --steps 2 --origins 4 --fits 1 --targets t* -o out.csv -o out.png").stdout
    assert said.startswith("Over 4 origins and 2 steps") and set(pd.read_csv("out.csv")["channel"]) == {
        "tank"
    }
    assert "Too few rows" in run("backtest model.npz plant.csv", 2).stderr
    assert run("forecast plant.csv --columns tank").stdout.startswith("In 12 steps, tank")


@pytest.mark.parametrize(
    ("name", "words"), [("what_if", "server_room rises by"), ("backtest", "Alone: Over 8")]
)
def test_examples_of_plans_and_backtests(name, words, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert words in capsys.readouterr().out
