"""That a page can be read: its words, numbers and colours, and its fit on a phone."""

import re

from netid.output.report.words import WORDS

COLOURS = """[...document.querySelectorAll("body *:not([aria-hidden])")]
    .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()))
    .map((each) => {
        let behind = each;
        while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentElement;
        return [getComputedStyle(each).color, getComputedStyle(behind).backgroundColor];
    })"""
TARGETS = """[...document.querySelectorAll("button:not(tr.opens *), tr.opens, nav a, label, #search")]
    .filter((each) => each.checkVisibility()).map((each) => Math.min(each.offsetWidth, each.offsetHeight))"""
CELLS = """[...document.querySelectorAll("#edges td")].map((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell.querySelector("button") ?? cell);
    return { right: cell.getBoundingClientRect().right, lines: range.getClientRects().length };
})"""


def luminance(colour):
    """As WCAG 2 defines it, plus its allowance for flare."""
    levels = [int(level) / 255 for level in re.findall(r"\d+", colour)]
    linear = [level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels]
    return 0.05 + 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_words_explain_themselves_and_text_has_contrast(page, report, awkward, device):
    page.open(report(awkward), device, "#channel=<script>")
    for word in ("masked", "white", "Community"):
        page.press("#details .term", word)
        assert page.text("#meaning-of p") == WORDS["network"][word.lower()] and page.shows("#meaning-of")
        page.press("#meaning-of button")
    page.press("#details .item")
    terms = {word.lower() for word in page.texts(".term")}
    assert {"differenced", "response", "weight"} <= terms <= set(WORDS["network"])
    assert not re.search(r"\b(False|None|undefined|NaN)\b", page.text("body"))
    assert "--kernel tc,dc: Any of" in page.text("#settings") and "raw" not in page.text("#settings")
    assert min(luminance(behind) / luminance(ink) for ink, behind in page.ask(COLOURS)) >= 4.5


def test_a_phone_has_large_targets_and_whole_names_and_columns(page, report, make):
    network = make(["supply_air_temperature_north", "chilled_water_valve_position", "outdoor"])
    page.open(report(network), "phone")
    assert page.ask("document.documentElement.scrollWidth") <= 390
    assert min(page.ask(TARGETS)) >= 44
    cells = page.ask(CELLS)
    assert len(cells) == 27 and all(cell["right"] <= 390 for cell in cells)
    assert [cell["lines"] for cell in cells[:2]] == [1, 1]
    assert page.press("#edges tbody tr").shows("#details-title")
    assert page.press("#details button", "Back").shows("#graph")
