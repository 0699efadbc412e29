from pathlib import Path

import pandas as pd
import pytest


def test_granger_answers_first_and_draws_names_as_text(netid_command, chain):
    path = chain(("$pump^$", "tank", "valve", "idle"))
    said = netid_command(
        "granger", path, "--source", "*pump*", "--target", "tank,idle", "-o", "t.csv", "-o", "t.png"
    )
    assert said.stdout.startswith("Yes: $pump^$ helps to predict at least one of tank, idle")
    assert list(pd.read_csv("t.csv")["p_value"] < 0.001) == [True, False] and Path("t.png").exists()


def test_groups_come_from_a_table_or_from_options(netid_command, chain):
    Path("nodes.csv").write_text("name,unit,floor\npump,feed,1\ntank,store ,1\nvalve,store,2\nidle,,2\n")
    table = netid_command("group-graph", chain(), "--nodes", "nodes.csv", "--by", "unit", "-o", "g.svg")
    typed = netid_command("group-graph", "plant.csv", "--groups", "pump=feed", "--groups", "tank,v*=store")
    assert table.stdout == typed.stdout and typed.stdout.startswith("Among 2 groups, feed leads store.")
    assert "--by" in netid_command("group-graph", "plant.csv", "--nodes", "nodes.csv", code=2).stderr
    refused = netid_command("group-graph", "plant.csv", "--nodes", "nodes.csv", "--by", "unti", code=2)
    assert "Did you mean 'unit'" in refused.stderr
    netid_command(
        "group-graph", "plant.csv", "--nodes", "nodes.csv", "--by", "unit", "-o", "nodes.csv", code=2
    )


def test_contrast_takes_two_files_or_a_split(netid_command, chain):
    earlier, later = chain(), chain(("pump", "tank", "idle", "valve"), "later.csv")
    said = netid_command("contrast", earlier, later, "-o", "c.csv", "-o", "c.pdf").stdout
    assert "tank -> valve vanished" in said and "tank -> idle appeared" in said
    assert pd.read_csv("c.csv")["change"].count() == 2
    said = netid_command(
        "contrast", earlier, "--split", "2024-03-14", "--until", "2024-03-14", "-o", "c.png"
    ).stdout
    assert "none is seen to change" in said and said.count("144 rows (2024-03-1") == 2


def test_rolling_writes_its_connectedness(netid_command, chain):
    options = ["--window", 200, "--stride", 200, "--connectedness", "i.csv", "--connectedness", "i.png"]
    assert "Connectedness runs from" in netid_command("rolling", chain(), *options).stdout
    assert list(pd.read_csv("i.csv")) == ["end", "total", "contemporaneous"] and Path("i.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["granger", "model.npz", "--source", "a", "--target", "b"], "model.npz holds no data"),
        (["contrast", "plant.csv"], "needs two periods"),
        (["group-graph", "plant.csv"], "Give the groups in one way"),
        (["inspect", "plant.csv", "--since", "13/03/2024"], "year first"),
        (["rolling", "plant.csv", "-o", "a.csv", "--connectedness", "a.csv"], "the same file"),
    ],
)
def test_bad_input_is_named(netid_command, chain, arguments, message):
    chain()
    assert message in netid_command(*arguments, code=2).stderr
