"""The public names, as a type checker and an editor see them."""

import re
from pathlib import Path

import jedi
import mypy.api

import netid

ROOT = Path(netid.__file__).parents[1]
NAMES = [f"netid.{name}" for name in netid.__all__] + [f"netid.plot.{name}" for name in netid.plot.__all__]


def test_a_type_checker_knows_every_name_and_no_other(tmp_path, monkeypatch):
    lines = ["import netid", *(f"reveal_type({name})" for name in NAMES), "netid.infre('a.csv')"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    # Checking the libraries too would take a minute.
    options = ["--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    report = mypy.api.run([*options, "-c", "\n".join([*lines, "netid.read('a.csv').notez"])])[0]
    types = re.findall('Revealed type is "(.*)"', report)
    assert len(types) == len(NAMES) and "Any" not in types
    assert re.findall(r'error: .* has no attribute "(\w+)"', report) == ["infre", "notez"]


def test_an_editor_completes_names_and_options():
    def completions(code):
        script = jedi.Script(f"import netid\n{code}", project=jedi.Project(ROOT, sys_path=[str(ROOT)]))
        return {completion.name for completion in script.complete()}

    assert set(netid.__all__) <= completions("netid.")
    assert "dayfirst=" in completions("netid.read(day")


def test_every_name_can_be_imported():
    assert all(getattr(netid, name) for name in netid.__all__)
