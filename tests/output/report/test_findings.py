"""The reports of a diagnosis and of a contrast."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import netid
from netid.cli import program

PUMP, TANK = "=pump()", "<img src=x>"


def rig(seed, gain=1.0):
    """The pump drives the tank, and the tank the drain."""
    noise = np.random.default_rng(seed).standard_normal((3, 400))
    tank = gain * np.roll(noise[0], 1) + 0.5 * noise[1]
    columns = {PUMP: noise[0], TANK: tank, "drain": np.roll(tank, 1) + 0.5 * noise[2]}
    return pd.DataFrame(columns, pd.date_range(f"2024-0{seed + 1}-01", periods=400, freq="h", name="time"))


@pytest.fixture(scope="module")
def diagnosis():
    faulty = rig(1)
    faulty.iloc[250:, 1] += 2
    faulty.iloc[251:, 2] += 2
    return netid.diagnose(rig(0), faulty, lags=3, jobs=1)


@pytest.fixture(scope="module")
def contrast():
    return netid.contrast(rig(0), rig(1, gain=-1), lags=3, jobs=1)


def test_a_diagnosis_shows_the_root_its_followers_and_their_scores(page, report, diagnosis, device):
    page.open(report(diagnosis), device)
    assert page.text("h1") == f"The fault likeliest started in {TANK}" and page.title == TANK
    assert str(diagnosis.onset) in page.text("#details") and str(diagnosis.onset) in page.text("#verdict")
    scores = diagnosis.scores[TANK].clip(lower=diagnosis.threshold / 100)
    np.testing.assert_allclose(page.chart("score")["lines"]["score"], scores, rtol=1e-2)
    opacity = page.ask("""[...document.querySelector("#ranking canvas").getContext("2d")
        .getImageData(0, 0, STRIP.cells, 1).data].filter((_, index) => index % 4 === 3)""")
    assert not any(opacity[:180]) and all(opacity[200:])
    assert page.press("#ranking tbody tr", "drain").title == "drain" and page.shows("#details-title")
    page.browser.refresh()
    assert "only followed" in page.settle().text("#details") and f"{TANK} → drain" in page.text("#details")
    assert page.ask("document.documentElement.scrollWidth <= innerWidth") and page.texts("img") == []
    if not page.phone:
        assert [row["channel"] for row in page.saved_rows("#ranking")] == [TANK, "drain", f"'{PUMP}"]


def test_a_diagnosis_without_an_alarm_or_dates(page, report):
    calm = netid.diagnose(rig(0).to_numpy(), rig(1).to_numpy(), lags=3, jobs=1)
    assert page.open(report(calm)).text("h1") == "No alarm"
    assert page.text("#details-lead") == "It stayed normal." and page.ask("byId('episodes').hidden")


def test_a_contrast_shows_the_changes_and_then_the_other_links(page, report, contrast, device):
    page.open(report(contrast), device)
    assert page.text("#verdict") == contrast.answer
    assert page.texts("#links td")[:4] == [PUMP, TANK, "reversed", "> 0.999"]
    assert len(page.texts("#links tbody tr")) == 1
    assert len(page.press("label").texts("#links tbody tr")) == len(contrast.links) > 1
    assert page.ask("document.documentElement.scrollWidth <= innerWidth") and page.texts("img") == []
    assert "No link has a channel that matches" in page.search("zq").text("#links .status")


def test_the_commands_write_reports_and_write_takes_their_other_formats(tmp_path, monkeypatch, contrast):
    monkeypatch.chdir(tmp_path)
    rig(0).to_csv("a.csv"), rig(1, gain=-1).to_csv("b.csv")
    for command, words in (("contrast a.csv", "reversed"), ("diagnose --normal a.csv", "likeliest started")):
        ran = CliRunner().invoke(program, f"{command} b.csv --lags 3 -o out.html", catch_exceptions=False)
        assert (
            ran.exit_code == 0 and words in (tmp_path / "out.html").read_text("utf-8").partition("<main>")[0]
        )
    netid.write(contrast, "links.csv")
    assert pd.read_csv("links.csv")["source"][0] == f"'{PUMP}"
    with pytest.raises(netid.InputError, match="must be one of .csv, .html, .png"):
        netid.write(contrast, "links.gexf")
