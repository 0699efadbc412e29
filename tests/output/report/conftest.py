"""Reports in headless Chromium and Firefox, driven by real pointer and key events.

Every page must work with no error, no warning and no request. A browser without its driver is skipped.

A test that takes a ``device`` runs on a phone in Chromium and at a desk in Firefox. Others run in Chromium,
and in Firefox too if they are marked ``both_browsers``. NETID_BROWSERS=all runs every combination.
"""

import csv
import io
import json
import os
import shutil
from contextlib import ExitStack
from functools import cache
from itertools import count, product

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import netid

BROWSERS = {
    "chromium": ("chromium", "chromium-browser", "chromedriver"),
    "firefox": ("firefox-esr", "firefox", "geckodriver"),
}
"""The names that each may have, and then that of its driver."""
SIZES = {"desk": (1200, 720), "phone": (390, 720)}
OFF_CENTRE = (11, -9)  # pixels by which a finger misses
PATIENCE = 60  # seconds, for a busy machine
WATCH = """() => {
    window.faults = [];
    for (const type of ["error", "unhandledrejection", "securitypolicyviolation"]) {
        addEventListener(type, (event) => faults.push(String(event.message ?? event.reason ?? type)));
    }
    console.error = console.warn = (...words) => faults.push(words.join(" "));
}"""
SETTLE = "return new Promise(requestAnimationFrame)"
DRAWN = """return (async () => {
    while (document.querySelector(arguments[0]).ariaBusy === "true" && !faults.length) {
        await new Promise(requestAnimationFrame);
    }
})()"""
# Firefox runs a driver's script apart from the page's constants, which a script element does see.
ASK = """
    const script = Object.assign(document.createElement("script"), { textContent: arguments[0] });
    document.head.appendChild(script).remove();
    return JSON.stringify(window.asked(arguments[1], arguments[2])) ?? "null";
"""


def launch(name, downloads):
    *programs, driver_name = BROWSERS[name]
    program, driver = next(filter(None, map(shutil.which, programs)), None), shutil.which(driver_name)
    if not (program and driver):
        pytest.skip(f"{name} or {driver_name} is not installed")
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    if name == "chromium":
        options.add_argument("--no-sandbox")  # which cannot start as root
        options.add_argument("--disable-gpu")  # which it would imitate, slowly
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        options.set_preference("browser.download.folderList", 2)  # the folder that follows
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        options.set_preference("dom.w3c_touch_events.enabled", 1)
        browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    browser.set_script_timeout(PATIENCE)
    browser.script.pin(WATCH)
    return browser


class Page:
    """What a reader does and sees. On a phone, every press is a tap that is off its mark."""

    def __init__(self, browser, downloads):
        self.browser, self.downloads, self.size, self.visits = browser, downloads, None, count()

    def open(self, path, device="desk", address=""):
        if (size := SIZES[device]) != self.size:
            viewport = dict(zip(("width", "height"), size, strict=True))
            window = self.browser.current_window_handle
            self.browser.browsing_context.set_viewport(context=window, viewport=viewport)
        self.size, self.phone = size, device == "phone"
        self.browser.get(f"{path.as_uri()}?{next(self.visits)}{address}")  # a new query loads it afresh
        return self.settle()

    def settle(self):
        self.browser.execute_script(SETTLE)
        return self

    def ask(self, expression, *values):
        """The value of an expression in the page's own scope; ``values`` are a and b in it."""
        return json.loads(self.browser.execute_script(ASK, f"asked = (a, b) => ({expression})", *values))

    def texts(self, selector):
        return self.ask("[...document.querySelectorAll(a)].map((each) => each.innerText.trim())", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    @property
    def title(self):
        return self.text("#details-title")

    def box(self, selector, words="", scroll=True):
        """Where the first visible element with these words is."""
        find = """[...document.querySelectorAll(a)]
            .filter((each) => each.checkVisibility() && each.textContent.includes(b)).slice(0, 1)"""
        move = "each.scrollIntoView({ block: 'nearest' }), " * scroll
        (box,) = self.ask(f"{find}.map((each) => ({move}each.getBoundingClientRect()))", selector, words)
        return box

    def shows(self, selector):
        box = self.box(selector, scroll=False)
        return box["top"] >= -1 and box["bottom"] <= self.size[1] + 1

    def stroke(self, *courses, press=True):
        """Move a pointer along each course of (x, y) points."""
        kind, pointers = "touch" if self.phone else "mouse", []
        for number, course in enumerate(courses):
            first, *rest = (
                {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0} for x, y in course
            )
            down, up = ([{"type": f"pointer{way}", "button": 0}] * press for way in ("Down", "Up"))
            pointer = {"type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind}}
            pointers.append(pointer | {"actions": [first, *down, *rest, *up]})
        self.browser.execute("actions", {"actions": pointers})
        return self.settle()

    def press_at(self, x, y):
        return self.stroke([np.add((x, y), OFF_CENTRE if self.phone else 0)])

    def press(self, selector, words=""):
        box = self.box(selector, words)
        return self.press_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def on_graph(self, point):
        box = self.box("#graph")
        return box["x"] + point["x"], box["y"] + point["y"]

    def keys(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        return self.settle()

    def search(self, words):
        self.press("#search").ask("byId('search').select()")
        return self.keys(words)

    def picture(self):
        """What is on the graph's canvas: discs and labels by name, and a list of arrows."""
        return self.ask("""{
            discs: Object.fromEntries(graph.picture.discs.filter(inFrame)
                .map(({ node, ...disc }) => [node.label, { ...disc, linked: node.links.some(isDrawn) }])),
            labels: Object.fromEntries(graph.picture.labels
                .map(({ disc, ...box }) => [disc.node.label, box])),
            arrows: graph.picture.arrows.map(({ link, from, to, ...arrow }) =>
                ({ ...arrow, type: link.type, source: from.node.label, target: to.node.label })),
        }""")

    def chart(self, name):
        """What Bokeh draws in a chart: its spans, its band and marks, and its lines by their names."""
        self.box(f"#chart-{name} .plot")
        self.browser.execute_script(DRAWN, f"#chart-{name} .plot")
        drawn = self.ask(
            """[...Chart.all.values()].filter(({ figure }) => figure === byId(`chart-${a}`)).map((chart) => {
                const { document, x_range: x, y_range: y } = chart.plot.view.model;
                const [band, lines, marks] = ["band", "lines", "marks"]
                    .map((name) => document.get_model_by_name(name).data);
                return {
                    x: [x.start, x.end], y: [y.start, y.end], band, marks, at: chart.content.x,
                    lines: Object.fromEntries(lines.name.map((name, index) => [name, lines.y[index]])),
                };
            })[0]""",
            name,
        )
        return drawn | {
            "lines": {name: np.array(line, float) for name, line in drawn["lines"].items() if name}
        }

    def save(self, selector):
        """The bytes of the file that a button downloads."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.press(selector)

        def finished(_):
            files = list(self.downloads.iterdir())
            return len(files) == 1 and files[0].suffix in (".csv", ".png") and files[0].read_bytes()

        return WebDriverWait(self.browser, PATIENCE, 0.05, [FileNotFoundError]).until(finished)

    def saved_rows(self, section):
        return list(
            csv.DictReader(io.StringIO(self.save(f"{section} .save").decode("utf-8-sig"), newline=""))
        )

    def faults(self):
        return self.ask("[...faults, ...performance.getEntriesByType('resource').map(({ name }) => name)]")


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """A page for each browser, which starts once."""
    with ExitStack() as stack:

        @cache
        def start(name):
            downloads = tmp_path_factory.mktemp("downloads")
            return Page(stack.enter_context(launch(name, downloads)), downloads)

        yield start


def pytest_generate_tests(metafunc):
    """Choose the browsers and devices of a test, as this module's docstring says."""
    if "page" not in metafunc.fixturenames:
        return
    every = os.environ.get("NETID_BROWSERS") == "all"
    if "device" in metafunc.fixturenames:
        pairs = product(BROWSERS, SIZES) if every else [("chromium", "phone"), ("firefox", "desk")]
        metafunc.parametrize(("browser", "device"), list(pairs))
    else:
        both = every or metafunc.definition.get_closest_marker("both_browsers")
        metafunc.parametrize("browser", list(BROWSERS) if both else ["chromium"])


@pytest.fixture
def page(browser, pages):
    yield (page := pages(browser))
    assert not page.faults()


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The path of a result's report, which is written once."""

    @cache
    def write(result):
        netid.write(result, path := tmp_path_factory.mktemp("report") / "report.html")
        return path

    return write


@pytest.fixture(scope="session")
def crowd(make):
    """Three hubs with fifteen followers each, and twelve channels without links."""
    names = [f"{kind} {number}" for kind in ("north", "south", "east", "spare") for number in range(16)][:60]
    hubs = (0, 16, 32)
    return make(
        names, {(hub, hub + k): (-1) ** k * 0.3 / (k + hub / 20) for hub in hubs for k in range(1, 16)}
    )


@pytest.fixture(scope="session")
def plant():
    """A fit with the user's knowledge, to cycles, a shift, an outage, glitches and an early end."""
    rng, rows = np.random.default_rng(0), np.arange(1200)
    noise = rng.standard_normal((5, len(rows)))
    day = np.sin(2 * np.pi * rows / 24)
    columns = {
        "pump": noise[0],
        "tank": 20 + np.roll(noise[0], 2) + 0.5 * noise[1],
        "room": 15 + 3 * day + 8 * (rows >= 400) + noise[2],
        "price": 10 * day + np.cumsum(noise[3]),
        "idle": noise[4],
    }
    frame = pd.DataFrame(columns, pd.date_range("2024-01-01", periods=len(rows), freq="h"))
    frame.iloc[100:110, 2], frame.iloc[[250, 700], 2], frame.iloc[1000:, 2] = -9999, 200, np.nan
    told = {"inputs": "pump", "require": [("idle", "price")], "forbid": [("room", "tank")]}
    return netid.infer(frame, lags=4, linear=True, jobs=1, **told)
