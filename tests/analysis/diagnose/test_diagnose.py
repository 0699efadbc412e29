"""``diagnose``: its verdicts, awkward channels, bad input, and its command."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import netid
from netid.cli import program

ROOT = Path(__file__).parents[3]
PLANT = ROOT.parent / "shared" / "benchmarks" / "tennessee_eastman"


def case(kind):
    return netid.simulate.breakdown(kind, seed=2, channels=8)


@pytest.fixture(scope="module")
def network():
    return netid.infer(case("none").normal)


def noise(rows=1500, seed=0):
    values = np.random.default_rng(seed).standard_normal((rows, 3))
    values[1:, 1] += 0.8 * values[:-1, 0]
    return pd.DataFrame(values, columns=["a", "b", "c"])


@pytest.mark.parametrize(
    "kind", ["step", "drift", "noise", "oscillation", "dynamics", "bias", "stuck", "none"]
)
def test_the_root_comes_first(network, kind):
    faulty = case(kind)
    found = netid.diagnose(network, faulty.frame)
    assert found.root == faulty.root
    assert not found.alarms.iloc[: faulty.onset].any()
    assert found.oscillation == (
        (faulty.root, pytest.approx(faulty.period, rel=0.03)) if kind == "oscillation" else None
    )


def test_a_follower_is_told_from_the_root_and_has_a_path():
    new = noise(300, 1)
    new.loc[100:, "a"] += 5
    new.loc[101:, "b"] += 4
    found = netid.diagnose(noise(), new)
    assert found.ranking[["channel", "status", "path"]].to_numpy().tolist() == [
        ["a", "broke", ("a",)],
        ["b", "followed", ("a", "b")],
        ["c", "normal", ()],
    ]
    assert found.onset == 100
    assert found.summary().startswith(
        "Behaviour left the normal model at row 100, most likely starting in a."
    )
    assert "at row 100" in found._repr_html_()
    ax = netid.plot.diagnosis(found, Figure().add_subplot())
    assert ax.get_yticklabels()[1].get_text() == "b (followed)" and "black bar" in ax.get_xlabel()
    assert netid.diagnose(noise(), new, ignore="a*").root is None


def test_a_link_that_weakens_is_seen_though_the_errors_hardly_grow():
    new = noise(600, 1)
    new.loc[100:, "b"] -= 0.4 * new["a"].shift()
    assert netid.diagnose(noise(), new).root == "b"


def test_a_faulty_sensor_comes_before_the_children_that_it_misleads():
    def record(rows, seed):
        frame = noise(rows, seed)
        return frame.assign(
            **{
                name: frame[name] + gain * frame["a"].shift(fill_value=0)
                for name, gain in (("b", 0.3), ("c", 1.1))
            }
        )

    new = record(300, 1)
    new.loc[100:, "a"] += 4
    found = netid.diagnose(record(1500, 0), new)
    assert found.root == "a" != found.scores.iloc[-1].idxmax()


def test_swells_of_variance_raise_no_alarm():
    frame = netid.simulate.nuisance("returns", seed=1, channels=5, samples=2000).frame
    assert netid.diagnose(frame.iloc[:1500], frame.iloc[1500:]).root is None
    assert netid.diagnose(frame.iloc[:1500], 0.15 * frame.iloc[1500:]).root is None


def test_an_outlier_is_a_fault_only_where_the_normal_tails_rule_it_out():
    normal, new = (np.random.default_rng(rows).standard_t(6, (rows, 3)) for rows in (1500, 300))
    new[100, 0] = 14
    assert netid.diagnose(normal, new).root is None
    assert netid.diagnose(np.random.default_rng(0).normal(0, 1.5, (1500, 3)), new).root == 0
    new[200:, 1] += 1.5
    assert netid.diagnose(normal, new).root == 1


def test_a_trend_may_be_a_little_off_far_from_the_normal_record():
    frame = noise(3000)
    frame["c"] += 0.003 * frame.index + 0.5 * (frame.index >= 2500)
    network = netid.infer(frame[:1000])
    assert netid.diagnose(network, frame[2500:]).root is None
    assert netid.diagnose(network, frame[2500:] + np.array([0, 0, 3])).root == "c"


def test_a_walk_that_was_fitted_in_levels_may_wander_off():
    frame = noise(2500)
    frame["c"] = (frame["c"] + 0.1 * (frame.index > 1000)).cumsum()
    network = netid.infer(frame[:1000], transform={"c": "level"})
    assert netid.diagnose(network, frame[2000:]).root is None


def test_an_earlier_glitch_does_not_take_the_blame():
    new = noise(800, 1)
    new.loc[50, "c"] += 12
    new.loc[500:, "b"] += 2
    assert netid.diagnose(noise(), new).episodes["channel"].tolist() == ["b", "c"]


def test_a_tie_shows_a_fault_that_the_own_error_hides():
    normal, new = (frame.assign(c=frame["a"] + 0.2 * frame["c"]) for frame in (noise(), noise(60, 1)))
    new.loc[50:, "c"] += 0.8
    assert netid.diagnose(normal, new).root in ("a", "c")
    untied = replace(netid.infer(normal), shock_correlation=np.eye(3))
    assert netid.diagnose(untied, new).root is None


@pytest.mark.parametrize("faulty", ["total", "c", "valve", "held", None])
def test_totals_constants_and_analysers(faulty):
    def record(rows, seed, faulty=None):
        frame = noise(rows, seed).assign(valve=1.0, held=noise(rows, seed + 9)["c"][::5].repeat(5).to_numpy())
        fault = 6.0 * (frame.index >= 100)
        frame["c"] += fault * (faulty == "c")
        frame["total"] = frame["a"] + frame["b"] + frame["c"]
        return frame.assign(**{faulty: frame[faulty] + fault} if faulty not in (None, "c") else {})

    network = netid.infer(record(1500, 0))
    assert network.transforms["total"].equals
    found = netid.diagnose(network, record(300, 1, faulty))
    assert found.root == faulty
    assert (found.ranking["status"] == "broke").sum() == bool(faulty)


def test_baselines_of_the_normal_record_are_not_forced_on_other_dates():
    def record(rows, seed, phase, shift):
        frame, time = noise(rows, seed), np.arange(rows)
        return frame.assign(
            c=frame["c"] + 3 * np.sin(2 * np.pi * (time + phase) / 37),
            d=noise(rows, seed + 9)["c"] + 9 * (time >= shift),
        )

    network, new = netid.infer(record(1500, 0, 0, 300)), record(600, 1, 15, 0)
    assert network.transforms["c"].baselines and network.transforms["d"].baselines
    assert netid.diagnose(network, new).root is None
    new.loc[300:, "c"] += 3
    assert netid.diagnose(network, new).root == "c"


def test_a_saved_model_gives_the_same_answer(network, tmp_path):
    netid.write(network, tmp_path / "model.npz")
    frame = case("step").frame
    saved = netid.diagnose(netid.load(tmp_path / "model.npz"), frame.iloc[:, ::-1].assign(extra=1.0))
    pd.testing.assert_frame_equal(saved.scores, netid.diagnose(network, frame).scores)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda frame: frame.drop(columns="c3"), {}, "lacks 'c3'"),
        (lambda frame: frame.iloc[::5], {}, "step of 5 min"),
        (lambda frame: frame.iloc[:4], {}, "longer record"),
        (lambda frame: frame, {"ignore": "c33"}, "Did you mean 'c3'"),
        (lambda frame: frame, {"ignore": "*"}, "every channel"),
        (lambda frame: frame, {"rate": 5}, "between 0 and 1"),
        (lambda frame: frame, {"lags": 3}, "no effect"),
    ],
)
def test_bad_input(network, change, options, cause):
    with pytest.raises(netid.InputError, match=cause):
        netid.diagnose(network, change(case("none").frame), **options)


def test_a_short_normal_record_is_refused():
    with pytest.raises(netid.InputError, match="what is usual"):
        netid.diagnose(noise(30), noise(100, 1))


def test_a_model_that_knows_nothing_of_its_record_is_refused(network):
    with pytest.raises(netid.InputError, match="normal record instead"):
        netid.diagnose(replace(network, record=None), case("none").frame)


def test_the_command_and_the_example(network, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    faulty = case("step")
    faulty.normal.to_csv("normal.csv")
    faulty.frame.to_csv("new.csv")
    netid.write(network, "model.npz")
    for normal in ("normal.csv", "model.npz"):
        said = CliRunner().invoke(program, f"diagnose new.csv --normal {normal} -o out.csv -o out.png").stdout
        assert f"starting in {faulty.root}." in said.splitlines()[0]
        assert pd.read_csv("out.csv")["channel"][0] == faulty.root
    pd.concat([faulty.normal, faulty.frame]).to_csv("both.csv")
    periods = ["--normal-until", str(faulty.normal.index[-1]), "--since", str(faulty.frame.index[0])]
    assert CliRunner().invoke(program, ["diagnose", "both.csv", "--normal", "both.csv", *periods]).stdout == (
        CliRunner().invoke(program, "diagnose new.csv --normal normal.csv").stdout
    )
    before = Path("normal.csv").read_bytes()
    assert CliRunner().invoke(program, "diagnose new.csv --normal normal.csv -o normal.csv").exit_code
    assert Path("normal.csv").read_bytes() == before
    runpy.run_path(str(ROOT / "examples" / "diagnose.py"))
    assert "sustained oscillation" in capsys.readouterr().out


@pytest.mark.skipif(not PLANT.exists(), reason="the public data is absent")
def test_the_tennessee_eastman_plant():
    network = netid.infer(PLANT / "normal.csv")
    cooling = {"v_reactor_cw", "reactor_T", "reactor_cw_T"}
    units = {4: cooling, 5: {"v_cond_cw", "cond_cw_T", "sep_T"}, 6: {"A_feed", "v_A_feed"}, 14: cooling}
    for fault, unit in units.items():
        found = netid.diagnose(network, PLANT / f"fault_{fault}.csv")
        assert found.root in unit and not found.alarms.iloc[:160].any()
        assert bool(found.oscillation) == (fault == 14)


def test_a_follower_may_stay_within_the_range_of_a_step_test():
    def record(rows, seed, valve, loss):
        values = np.random.default_rng(seed).standard_normal((rows, 3))
        heater = np.roll(valve, 1) + values[:, 0] - loss
        return pd.DataFrame(
            {
                "valve": valve,
                "heater": heater,
                "tank": np.roll(heater, 1) + values[:, 1],
                "idle": values[:, 2],
            }
        )

    steps = np.random.default_rng(0).uniform(-20, 20, 60).repeat(15)
    network = netid.infer(record(900, 1, steps, 0), lags=3, raw=True, inputs="valve")
    found = netid.diagnose(network, record(300, 2, np.zeros(300), 5 * (np.arange(300) >= 150)))
    ranking = found.ranking.set_index("channel")
    assert ranking["status"].to_dict() == {
        "heater": "broke",
        "tank": "followed",
        "valve": "normal",
        "idle": "normal",
    }
    assert ranking.loc["tank", "path"] == ("heater", "tank") and 150 <= ranking.loc["tank", "onset"] <= 152


def test_one_channel_with_a_long_memory_does_not_set_the_rows_that_all_need():
    network = netid.infer(noise(), lags=3)
    slow = replace(network["c"], coef=np.pad(network["c"].coef, ((0, 0), (0, 97))))
    network = replace(network, nodes=network.nodes | {"c": slow}, lags=100)
    assert netid.diagnose(network, noise(30, 1)).notes == (
        "Not watched, since that takes a run of over 101 rows: 'c'.",
    )
    with pytest.raises(netid.InputError, match=r"a run of over \d rows"):
        netid.diagnose(network, noise(3, 1))
