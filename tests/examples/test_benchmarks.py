"""The examples, and the benchmark in its quick mode."""

import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    def by(script, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend((EXAMPLES / script).parent)
        monkeypatch.setattr("sys.argv", [script, *arguments])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    return by


def test_follow_change(printed):
    text = printed("follow_change.py")
    for event in ("c0 -> c1 appears", "c2 -> c3 vanishes"):
        assert any(4000 < int(row) <= 6000 for row in re.findall(rf"Row (\d+): {event}", text))
    assert Path("change.gexf").exists() and Path("change.png").exists()


def test_use_knowledge(printed):
    text = printed("use_knowledge.py")
    nothing, _, wiring = map(int, re.findall(r"(\d+) wrong", text))
    assert wiring < nothing and "Refused: require asks for 'c0' -> 'c1'" in text


def test_video_flow(printed):
    upper, lower, error = map(float, re.findall(r"-?\d\.\d\d", printed("video_flow.py")))
    assert upper > 0.7 and lower < -0.7 and error < 0.5 and Path("flow.png").exists()


def test_fit_jointly(printed):
    together, apart = map(float, re.findall(r"later rows.*: (\S+)", printed("fit_jointly.py")))
    assert together > apart


def test_the_benchmark_meets_its_untimed_targets(printed):
    text = printed(
        "benchmarks/extensions.py", "--quick", "nuisances", "agreement", "switch", "video", "joint"
    )
    assert text.count("| yes |") == 5 and "**no**" not in text


def test_constants_counts_only_hand_set_numbers():
    hand_set = runpy.run_path(str(EXAMPLES / "benchmarks" / "constants.py"))["hand_set"]
    assert hand_set("a = 0.5 * x**2 + 1e-9, True, '7'\nb = f(-3, 0.01)") == [(2, 0.01), (2, 3)]


def test_ablation_shows_what_a_mechanism_gives(printed):
    options = ["--suites", "scenarios", "--off", "proposals", "--jobs", "1", "-v"]
    text = printed("benchmarks/ablation.py", "step_test", *options)
    assert "| nothing | 0; 0 |" in text and re.search(r"\| proposals \| \+[1-9].*step_test/0 \+", text)
