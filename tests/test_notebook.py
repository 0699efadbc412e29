from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import netid
from netid.notebook import html_view

MARKUP = "<img src=x> & $a$"
TAGS = {"div", "p", "strong", "br", "table", "thead", "tbody", "tr", "th", "td"}


def parsed(page):
    root = ElementTree.fromstring(page.replace("<br>", "<br/>"))
    assert {element.tag for element in root.iter()} <= TAGS
    return root


def test_text_stays_text_wherever_it_stands():
    table = pd.DataFrame([[MARKUP]], pd.Index([MARKUP], name=MARKUP), pd.Index([MARKUP], name=MARKUP))
    root = parsed(html_view(f"<{MARKUP}>", table, [MARKUP, MARKUP]))
    assert list(root.itertext()).count(MARKUP) == 8 and "mathjax_ignore" in root.get("class")


def test_a_large_result_gives_a_small_view_that_says_so():
    page = html_view("Large", pd.DataFrame(np.ones((5000, 300))), ["A note."] * 100)
    assert len(page) < 5000 and "of 5,000 rows" in page and "94 more notes" in page


@pytest.fixture(scope="module")
def network():
    values = np.random.default_rng(0).standard_normal((400, 4))
    values[1:, 1] += 0.8 * values[:-1, 0]
    return netid.infer(pd.DataFrame(values, columns=[MARKUP, "b", "c", "d"]), lags=2, jobs=1)


@pytest.mark.parametrize(
    ("make", "shown"),
    [
        (lambda network: network, MARKUP),
        (lambda network: network["b"], MARKUP),
        (lambda network: netid.forecast(network, network.record, 2), MARKUP),
        (netid.responses, MARKUP),
        (netid.spectra, MARKUP),
        (netid.spillovers, MARKUP),
        (lambda network: netid.place(network.record, 1, keep=[MARKUP]), MARKUP),
        (lambda network: netid.joint(network.record, lags=2, method="kernel"), MARKUP),
        (lambda network: netid.rolling(network.record, 200, 200, lags=2), MARKUP),
        (lambda network: netid.compare(network.record, {MARKUP: {}}, lags=2), MARKUP),
        (lambda network: netid.placebo(network.record, lags=2), "edges cross"),
        (lambda _: netid.video(np.random.default_rng(0).standard_normal((80, 3, 3))), "3 x 3 pixels"),
        (lambda network: netid.infer(network.record.frame[["c", "d"]], lags=2), "0 edges"),
    ],
)
def test_every_result_has_a_view(network, make, shown):
    assert shown in "".join(parsed(make(network)._repr_html_()).itertext())
