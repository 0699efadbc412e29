import inspect
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import netid
from netid.cli import program

TRUE = {("pump", "tank"), ("tank", "valve")}


def edges(path):
    table = pd.read_csv(path)
    return set(zip(table["source"], table["target"], strict=True))


def test_infer_names_its_output_and_keeps_results_apart_from_notes(netid_command, chain):
    result = netid_command("infer", chain())
    assert set(nx.read_graphml("plant.graphml").edges) == TRUE
    assert "pump drives tank" in result.stdout and "2 samples, 20 min" in result.stdout
    assert "Wrote plant.graphml" in result.stderr and "Wrote" not in result.stdout


def test_several_outputs_and_export_agree(netid_command, chain):
    Path("places.csv").write_text("name,floor\npump,cellar\n")
    netid_command("infer", chain(), "-o", "a.csv", "-o", "a.npz", "-o", "a.graphml", "--nodes", "places.csv")
    netid_command("export", "a.npz", "-o", "b.csv")
    assert edges("a.csv") == TRUE and Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert nx.read_graphml("a.graphml").nodes["pump"]["floor"] == "cellar"


@pytest.mark.parametrize(
    ("command", "function"),
    [("infer", "infer"), ("node", "identify"), ("infer", "read"), ("inspect", "read"), ("placebo", "read")],
)
def test_every_python_option_is_an_option_of_the_command(command, function):
    wanted = set(inspect.signature(getattr(netid, function)).parameters)
    offered = {parameter.name for parameter in program.commands[command].params}
    assert wanted - offered <= {"data", "paths", "progress", "client"}


def test_options_reach_the_reader_and_the_fit(netid_command, chain):
    options = ["--exclude", "idle,val*", "--lags", 3, "--fdr", 0.01, "--kernel", "tc,lag", "--raw"]
    netid_command("infer", chain(), *options, "--stability", 2, "--jobs", 1, "-o", "m.npz")
    network = netid.load("m.npz")
    assert network.channels == ["pump", "tank"] and network.lags == 3
    assert (network.settings.fdr, network.settings.raw) == (0.01, True)
    assert set(network.settings.kernel) == {"tc", "lag"}
    assert network.stability == {("pump", "tank"): 1.0}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--forbid", "tank,valve", "--forbid", "pump -> valve"], {("pump", "tank")}),
        (["--inputs", "valve,idle"], {("pump", "tank")}),
        (["--require", "idle,pump"], TRUE | {("idle", "pump")}),
        (["--allow", "headed.csv"], {("tank", "valve")}),
        (["--allow", "bare.csv"], {("pump", "tank")}),
    ],
)
def test_known_pairs_are_typed_or_listed(netid_command, chain, options, expected):
    Path("headed.csv").write_text("why,Target,Source\npipe,valve,tank\n", "utf-8-sig")
    Path("bare.csv").write_text("pump,tank\nidle,tank\n")
    netid_command("infer", chain(), "-o", "out.csv", *options)
    assert edges("out.csv") == expected


def test_names_may_hold_commas(netid_command, chain):
    path = chain(["flow, in", "level, m", "valve"])
    options = ["--inputs", "flow, in", "--allow", "flow, in,level, m", "--columns", "flow, in"]
    netid_command("infer", path, *options, "--columns", "level, m", "-o", "out.csv")
    assert edges("out.csv") == {("flow, in", "level, m")}


def test_names_stay_text(netid_command, chain):
    path = chain(["[bold red]a[/]", "b\x1b[2J\x9b", "温度"])
    for arguments in (
        ["infer", "-o", "out.csv"],
        ["inspect"],
        ["node", "--target", "温度"],
        ["node", "--target", "c"],
    ):
        output = netid_command(*arguments, path, code=2 if arguments[-1] == "c" else 0).output
        assert "\x1b" not in output and "\x9b" not in output
        assert "温度" in output and "b\\x1b[2J" in output
    assert "[bold red]a[/] drives" in netid_command("infer", path, "-o", "out.csv").stdout


def test_inspect_node_placebo_and_compare(netid_command, chain):
    path = chain()
    assert "10 min" in netid_command("inspect", path).stdout
    said = netid_command("node", path, "--target", "tank", "-o", "filters.csv").stdout
    assert "tank has 1 parent" in said and "pump drives tank" in said
    assert pd.read_csv("filters.csv", index_col="lag").loc[2, "pump"] == pytest.approx(0.8, abs=0.15)
    assert netid_command("placebo", path, "-o", "crossing.csv").stdout.startswith("0 of")
    assert edges("crossing.csv") == set()
    netid_command("compare", path, "--methods", "pard,glar", "--lags", 3, "--steps", 2, "-o", "scores.csv")
    scores = pd.read_csv("scores.csv", index_col="method")
    assert list(scores.index) == ["pard", "glar"] and (scores["COD_2"] > 0.1).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["infer", "absent.csv"], "absent.csv"),
        (["infer", "plant.csv", "--fdr", "2"], "fdr"),
        (["infer", "plant.csv", "--lags", "0"], "lags"),
        (["infer", "plant.csv", "--gamma", "much"], "gamma"),
        (["infer", "plant.csv", "--stability", "-1"], "stability"),
        (["infer", "plant.csv", "--columns", "pump"], "one channel"),
        (["infer", "plant.csv", "--forbid", "pump"], "SOURCE,TARGET"),
        (["infer", "plant.csv", "--forbid", "pump,tnak"], "'tank'"),
        (["infer", "plant.csv", "--checkpoint", "plant.csv"], "checkpoint"),
        (["node", "plant.csv", "--target", "tnak"], "'tank'"),
        (["export", "plant.csv"], "plant.csv"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(netid_command, chain, arguments, words):
    chain()
    result = netid_command(*arguments, code=2)
    assert result.stdout == "" and result.stderr.count("Error:") == 1
    assert words in result.stderr.split("Error:")[1]
    assert [path.name for path in Path().iterdir()] == ["plant.csv"]


@pytest.mark.parametrize(
    "options",
    [
        ["-o", "plant.csv"],
        ["-o", "good.csv", "-o", "absent/graph.gexf"],
        ["-o", "graph.txt"],
        ["-o", "pairs.csv", "--forbid", "pairs.csv"],
        ["-o", "pairs.csv", "--nodes", "pairs.csv"],
        ["--nodes", "absent.csv"],
    ],
)
def test_outputs_are_checked_before_the_fit(netid_command, chain, monkeypatch, options):
    monkeypatch.setattr("netid.network.api.infer", lambda *_, **__: pytest.fail("the fit started"))
    Path("pairs.csv").write_text("pump,tank\n")
    netid_command("infer", chain(), *options, code=2)


@pytest.mark.parametrize(
    ("command", "stages"),
    [
        (["compare", "--methods", "pard,glar"], ["Searching (pard)", "Fitting (glar)"]),
        (["compare", "--methods", "pem", "--target", "tank"], ["Fitting (pem)"]),
        (["joint"], ["Trying kernels", "Cross-validating", "Fitting the filters"]),
    ],
)
def test_long_commands_show_their_progress(netid_command, chain, monkeypatch, command, stages):
    monkeypatch.setattr("netid.cli.terminal._QUIET_SECONDS", 0)
    monkeypatch.setattr("netid.cli.terminal._LINE_SECONDS", 0)
    errors = netid_command(*command, chain(), "--lags", 2).stderr
    assert all(f"{stage}: 1 of " in errors for stage in stages)
