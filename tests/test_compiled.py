import importlib
import sys

import pytest

SOURCES = {
    "constants": "GAIN = 2\nOFFSET = 0\nUNUSED = 0\n",
    "shapes": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    a: int\n    b: int\n",
    "callee": """
from netid.compiled import compiled
from loops import constants
from loops.constants import GAIN
@compiled
def scale(x, power=1):
    return GAIN * x**power + constants.OFFSET
@compiled
def unused(x):
    return x - 5
""",
    "caller": """
from netid.compiled import compiled
from loops.callee import scale
@compiled
def run(pair):
    return scale(pair.a)
""",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Write a small package with one edit, import it afresh, and give its result and its cache hits."""
    (tmp_path / "loops").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(old="", new=""):
        assert any(old in source for source in SOURCES.values())
        for name, source in SOURCES.items():
            (tmp_path / "loops" / f"{name}.py").write_text(source.replace(old, new))
        for name in [name for name in sys.modules if name.partition(".")[0] == "loops"]:
            del sys.modules[name]
        importlib.invalidate_caches()
        function = importlib.import_module("loops.caller").run
        result = function(importlib.import_module("loops.shapes").Pair(3, 10))
        return result, sum(function.stats.cache_hits.values())

    return run


def test_a_change_to_anything_a_function_uses_compiles_it_again(run):
    assert run() == (6, 0)
    assert run("GAIN * x", "GAIN + x") == (5, 0)
    assert run("GAIN = 2", "GAIN = 4") == (12, 0)
    assert run("OFFSET = 0", "OFFSET = 1") == (7, 0)
    assert run("power=1", "power=2") == (18, 0)
    assert run("a: int\n    b: int", "b: int\n    a: int") == (20, 0)


def test_other_changes_keep_the_compiled_code(run):
    run()
    assert run() == (6, 1)
    assert run("UNUSED = 0", "UNUSED = 1") == (6, 1)
    assert run("x - 5", "x - 6") == (6, 1)
    assert run("@compiled", "# moved down a line\n@compiled") == (6, 1)


@pytest.mark.parametrize("failing", ["tempfile.TemporaryFile", "os.replace"])
def test_a_read_only_or_full_disk_only_costs_the_cache(run, monkeypatch, failing):
    def refuse(*args, **kwargs):
        raise OSError("no room")

    monkeypatch.setattr(failing, refuse)
    assert [run(), run()] == [(6, 0), (6, 0)]
