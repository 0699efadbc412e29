import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from netid.cli import program


@pytest.fixture
def netid_command(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        result = CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def chain(tmp_path):
    """Write a file in which the first channel drives the second after 2 rows, and that the third after 1."""

    def write(names=("pump", "tank", "valve", "idle"), file="plant.csv"):
        values = np.random.default_rng(0).standard_normal((400, len(names)))
        values[2:, 1] += 0.8 * values[:-2, 0]
        values[1:, 2] -= 0.6 * values[:-1, 1]
        times = pd.date_range("2024-03-13", periods=len(values), freq="10min", name="time")
        pd.DataFrame(values, times, list(names)).to_csv(tmp_path / file)
        return tmp_path / file

    return write


@pytest.fixture(autouse=True)
def still_clock(monkeypatch):
    """No line of progress appears among the notes, however slow the machine is."""
    monkeypatch.setattr("netid.cli.terminal.monotonic", lambda: 0.0)
