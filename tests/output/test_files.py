import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

import netid
from netid.network.result import Origin
from netid.output import FORMATS, atomic_write, check_output, write_table


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("graph.xyz", r"\.graphml"),
        ("graph", "extension"),
        ("absent/graph.csv", "no folder"),
        ("folder.csv", "is a folder"),
        ("x" * 300 + ".csv", "too long"),
    ],
)
def test_bad_paths_are_refused(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(netid.InputError, match=cause):
        check_output(tmp_path / name)


def test_an_unwritable_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(netid.InputError, match="not writable"):
        check_output(tmp_path / "graph.csv")


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_overwritten(tmp_path, make, link):
    source, target = tmp_path / "data.csv", tmp_path / ("other.csv" if link else "data.csv")
    source.write_text("name,floor\na,1\n")
    if link:
        link(source, target)
    with pytest.raises(netid.InputError, match="overwrite the input"):
        netid.write(make(["a", "b"], sources=(source,)), target)
    with pytest.raises(netid.InputError, match="overwrite the input"):
        netid.write(make(["a", "b"]), target, nodes=source)
    assert source.read_text() == "name,floor\na,1\n"


@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space"), netid.InputError)]
)
def test_a_failed_write_leaves_the_earlier_file(tmp_path, fault, seen):
    path = tmp_path / "graph.csv"
    path.write_text("earlier")
    with pytest.raises(seen), atomic_write(path) as file:
        file.write(b"half")
        raise fault
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


SIGNALLED = """
import signal, sys
from netid.output import write_table, atomic_write
signal.signal(signal.SIGTERM, getattr(signal, sys.argv[1]))
with atomic_write("graph.csv") as file:
    file.write(b"later")
    signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("handler", "code", "text"), [("SIG_DFL", -15, "earlier"), ("SIG_IGN", 0, "later")])
def test_sigterm_leaves_no_draft_and_keeps_its_meaning(tmp_path, handler, code, text):
    (tmp_path / "graph.csv").write_text("earlier")
    assert subprocess.run([sys.executable, "-c", SIGNALLED, handler], cwd=tmp_path).returncode == code
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]


def test_any_thread_can_write_and_signals_are_left_as_they_were(tmp_path):
    before, table = signal.getsignal(signal.SIGTERM), pd.DataFrame({"a": [1]})
    write_table(table, tmp_path / "main.csv")
    with ThreadPoolExecutor() as pool:
        pool.submit(write_table, table, tmp_path / "other.csv").result()
    assert (tmp_path / "other.csv").read_bytes() == (tmp_path / "main.csv").read_bytes()
    assert signal.getsignal(signal.SIGTERM) is before


def test_a_rewrite_keeps_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("earlier")
    real.chmod(0o600)
    link.symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"later")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("later", 0o600)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_loaded_model_exports_the_same_bytes(tmp_path, make, suffix):
    network = make([3, 1, 2, 0], aside=[3], unknown=[(0, 2)])
    netid.write(network, tmp_path / "model.npz")
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix.upper()}"
    # A model file also holds what was learnt from the record, and other formats may draw the record itself.
    bare = replace(network, record=None, origin=Origin.of(network.record))
    netid.write(network if suffix == ".npz" else bare, first)
    netid.write(netid.load(tmp_path / "model.npz"), second)
    assert first.stat().st_size > 100
    assert first.read_bytes() == second.read_bytes()


def test_write_names_what_it_takes(tmp_path, awkward):
    with pytest.raises(netid.InputError, match="netid.infer"):
        netid.write(pd.DataFrame(), tmp_path / "graph.csv")
    with pytest.raises(netid.InputError, match="matrix"):
        netid.write(awkward, tmp_path / "graph.png", figure="pie")
