"""``transform=`` overrides the choice of a logarithm and of differences."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netid
from netid.preparation.prepare import propose

STOCKS = Path(__file__).parents[3] / "shared" / "files" / "sp100_wide.csv"
KINDS = {"level": (False, False), "log": (True, False), "diff": (False, True), "log-diff": (True, True)}


@pytest.fixture(scope="module")
def frame():
    noise = np.random.default_rng(0).normal(size=(600, 4))
    noise[1:, 1] += 0.7 * noise[:-1, 0]
    prices = np.exp(0.04 * noise[:, 2:].cumsum(axis=0))
    return pd.DataFrame(
        np.column_stack([20 + noise[:, :2], prices]), columns=["x", "y", "price a", "price b"]
    )


def kind(transform):
    return transform.log, transform.differenced


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_holds_for_calm_and_wandering_channels_and_in_a_model_file(frame, name, tmp_path):
    network = netid.infer(frame, transform={"x": name, "price a": name.upper()})
    netid.write(network, tmp_path / "model.npz")
    for each in (network, netid.load(tmp_path / "model.npz")):
        assert kind(each.transforms["x"]) == kind(each.transforms["price a"]) == KINDS[name]
        assert kind(each.transforms["price b"]) == KINDS["log-diff"] and each.graph.has_edge("x", "y")
        assert each.settings.transform == {"x": name, "price a": name}
        assert each["y"].cod(frame) > 0.2


def test_a_later_entry_overrides_a_pattern(frame):
    found = netid.infer(frame, transform={"*": "log", "price*": "diff", "price b": "level"}).transforms
    assert [kind(each) for each in found.values()] == [
        KINDS[name] for name in ("log", "log", "diff", "level")
    ]


def test_the_columns_of_an_array_are_named_by_number(frame):
    assert kind(netid.infer(frame.to_numpy(), transform={2: "level"}).transforms[2]) == KINDS["level"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transform": "log"}, "must map names to kinds"),
        ({"transform": {"x": "sqrt"}}, "one of level, log, diff, log-diff"),
        ({"transform": {"prise a": "log"}}, "Did you mean 'price a'"),
        ({"transform": {"z*": "log"}}, r"'z\*'"),
        ({"transform": {"y": "log-diff"}}, "'y' has values of 0 or less"),
        ({"transform": {"x": "log"}, "raw": True}, "leave out raw or transform"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(netid.InputError, match=message):
        netid.infer(frame.assign(y=frame["y"] - 20), **options)


def test_identify_rolling_and_placebo_take_it(frame):
    chosen = {"x": "log", "price a": "diff"}
    assert kind(netid.identify(frame, "price a", transform=chosen).transforms[0]) == KINDS["diff"]
    windows = netid.rolling(frame, window=300, transform=chosen).networks
    for network in [*windows, netid.placebo(frame, transform=chosen).network]:
        assert {name: kind(network.transforms[name]) for name in chosen} == {
            n: KINDS[k] for n, k in chosen.items()
        }


def test_a_link_through_levels_does_not_undo_chosen_differences():
    noise = np.random.default_rng(0).normal(size=(2, 1500))
    walk = noise[0].cumsum()
    pair = pd.DataFrame({"a": walk, "b": np.roll(walk, 1) + noise[1]})[1:]
    assert netid.infer(pair, transform={"*": "diff"}).differenced == {"a", "b"}


@pytest.mark.skipif(not STOCKS.exists(), reason="the public data is absent")
def test_all_stocks_of_a_file_are_treated_alike():
    transforms = propose(netid.read(STOCKS), False, map, {}).accepted.transforms
    assert len(transforms) == 102 and {kind(each) for each in transforms} == {KINDS["log-diff"]}
