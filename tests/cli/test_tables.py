import pandas as pd
import pytest

import netid
from netid.cli.options import Fitting


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("source;target\nKüche;tank\n", "cp1252"),
        ("Küche\ttank\n", "utf-16"),
        ("sep=;\nfrom;to\nKüche;tank\n", "utf-8"),
    ],
)
def test_pairs_in_any_dialect(netid_command, chain, tmp_path, text, encoding):
    (tmp_path / "pairs.csv").write_text(text, encoding)
    netid_command("infer", chain(("Küche", "tank", "valve")), "--allow", "pairs.csv", "-o", "edges.csv")
    assert pd.read_csv("edges.csv")[["source", "target"]].to_numpy().tolist() == [["Küche", "tank"]]


def test_a_name_that_xml_cannot_hold_is_refused_before_the_fit(netid_command, chain, monkeypatch):
    path = chain(("a\x1bb", "tank", "valve"))
    netid_command("infer", path, "-o", "edges.csv")
    monkeypatch.setattr(Fitting, "infer", lambda *arguments: pytest.fail("The fit was started."))
    assert "XML cannot keep" in netid_command("infer", path, "-o", "graph.gexf", code=2).output


def test_the_home_folder_the_time_column_and_a_model_for_data(netid_command, chain, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    chain()
    assert "would overwrite" in netid_command("infer", "~/plant.csv", "-o", "plant.csv", code=2).output
    netid_command("infer", "~/plant.csv", "--columns", "time,pump,tank", "-o", "~/model.npz")
    netid_command("export", "~/model.npz", "-o", "~/edges.csv")
    assert pd.read_csv("edges.csv")["target"].tolist() == ["tank"]
    assert "netid export" in netid_command("infer", "model.npz", code=2).output


def test_drivers_and_possible_links_are_written_by_infer_and_export(netid_command, tmp_path):
    netid.simulate.hidden_drivers(channels=12, samples=800, drivers=1).frame.to_csv("data.csv", index=False)
    netid_command("infer", "data.csv", "-o", "m.npz", "--drivers", "d.csv", "--possible", "p.csv")
    netid_command("export", "m.npz", "--drivers", "again.csv")
    network = netid.load("m.npz")
    assert len(network.drivers) and (tmp_path / "d.csv").read_text() == (tmp_path / "again.csv").read_text()
    pd.testing.assert_frame_equal(pd.read_csv("d.csv"), network.drivers, check_dtype=False)
    assert list(pd.read_csv("p.csv")) == ["source", "target", "probability", "reason"]


def test_a_table_replaces_no_input_and_no_other_output(netid_command, chain):
    before = (file := chain()).read_bytes()
    netid_command("infer", file, "--drivers", file, code=2)
    netid_command("infer", file, "--drivers", "d.png", code=2)
    assert (
        "two outputs" in netid_command("infer", file, "-o", "x.csv", "--possible", "./x.csv", code=2).output
    )
    assert file.read_bytes() == before


def test_transform_is_given_as_name_and_kind(netid_command, chain):
    netid_command("infer", chain(), "--transform", "p*=diff", "--transform", "idle=diff", "-o", "m.npz")
    assert netid.load("m.npz").differenced == {"pump", "idle"}
    for bad, message in [("pump", "="), ("pump=cube", "log-diff"), ("pump=log", "0 or less")]:
        assert message in netid_command("infer", chain(), "--transform", bad, code=2).output
