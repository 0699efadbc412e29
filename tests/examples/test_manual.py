"""The tutorials run as written, and every public name is documented."""

import inspect
import pkgutil
import re
import runpy
from pathlib import Path

import pytest

import netid

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/reference/python.md").read_text("utf-8")
NO_PUBLISHED_METHOD = {"InputError", "Network", "NodeModel", "Record", "load", "read", "write"}
MODULES = [netid, netid.plot, netid.simulate, netid.theory]


@pytest.fixture(scope="module")
def follow():
    return runpy.run_path(str(ROOT / "examples/tutorials.py"))["follow"]


@pytest.mark.parametrize("name", ["building", "market", "plant"])
def test_a_tutorial_prints_what_it_quotes_and_draws_what_it_shows(follow, tmp_path, name):
    page = (ROOT / f"docs/tutorials/{name}.md").read_text("utf-8")
    follow(page, tmp_path)
    assert set(re.findall(r"figures/(\w+\.png)", page)) == {path.name for path in tmp_path.glob("*.png")}


def test_a_line_that_is_no_longer_printed_is_noticed(follow, tmp_path):
    with pytest.raises(RuntimeError, match="quotes\nSize   9 sensors"):
        follow("```sh\nnetid inspect datasets/plant.csv\n```\n```text\nSize   9 sensors\n```", tmp_path)


def public():
    """Each public function and class, and each method of those classes and of the results, by name."""
    names = {f"{module.__name__}.{n}": getattr(module, n) for module in MODULES for n in module.__all__}
    for path in re.findall(r"(?m)^::: (netid\.\w+\..+)", REFERENCE):
        names[path] = pkgutil.resolve_name(path)
    for path, each in list(names.items()):
        if inspect.isclass(each):
            methods = inspect.getmembers(each, inspect.isfunction)
            names |= {
                f"{path}.{name}": method
                for name, method in methods
                if name[0] != "_" and method.__module__.startswith("netid")
            }
    return {path: each for path, each in names.items() if inspect.isfunction(each) or inspect.isclass(each)}


def test_every_public_name_is_in_the_reference():
    assert set(re.findall(r"(?m)^::: netid\.(\w+)$", REFERENCE)) == set(netid.__all__) - {"plot"}
    assert set(re.findall(r"(?m)^::: netid\.plot\.(\w+)$", REFERENCE)) == set(netid.plot.__all__)


def test_every_public_function_says_what_it_returns():
    hidden = {"netid.NodeModel.taps"}  # which the reference leaves out
    lacking = [
        path
        for path, each in public().items()
        if not each.__doc__
        or inspect.isfunction(each)
        and each.__annotations__["return"] is not None
        and "Returns\n-------" not in inspect.getdoc(each)
    ]
    assert set(lacking) <= hidden, lacking


def test_every_method_names_its_sources():
    names = set(netid.__all__) - NO_PUBLISHED_METHOD - {"plot", "simulate"}
    assert [
        name for name in sorted(names) if "References\n---" not in inspect.getdoc(getattr(netid, name))
    ] == []
