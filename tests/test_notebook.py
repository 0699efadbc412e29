from xml.etree import ElementTree

import numpy as np
import pandas as pd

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
