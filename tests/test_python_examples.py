"""The examples that need PyTorch, cut short."""

import re
import sys

import pytest
from tianyuan.runs import Run

from manual import block, changed
from programs import ROOT, TORCH_PYTHON, run

pytestmark = pytest.mark.release

PACKAGE = ROOT / "training"


def test_the_training_example_learns(with_torch):
    output = with_torch(PACKAGE / "examples" / "train_policy.py").stdout
    before, after = map(int, re.findall(r"(\d+) of 64", output))
    assert before < after >= 56


@pytest.mark.parametrize("name", ["alphazero.py", "transformer.py"])
def test_a_net_of_ones_own_learns_by_self_play(with_torch, name, tmp_path):
    flags = ["--size", 5, "--steps", 200, "--games", 4]
    output = with_torch(PACKAGE / "examples" / name, tmp_path / "run", *flags).stdout
    assert len(re.findall(r"Match\(games=4, wins=\d", output)) == 2
    history = Run(tmp_path / "run").history()
    first, *_, last = [it.values for it in history.measurements if "loss/policy" in it.values]
    assert last["loss/policy"] + last["loss/owners"] < first["loss/policy"] + first["loss/owners"]
    assert len(history.ratings) == 1


def test_maskable_ppos_wins_rise_with_its_reward(with_torch):
    output = with_torch(PACKAGE / "examples" / "maskable_ppo.py").stdout
    first, *_, last = re.findall(r"reward (\S+), (\d+) wins", output)
    assert float(last[0]) > float(first[0])
    assert int(last[1]) > int(first[1]) + 20


def test_the_manuals_ablation(with_torch):
    shorter = {"range(1, 301)": "range(1, 4)", "games=100": "games=2"}
    output = with_torch(
        "-c", changed(block("docs/python.md", "tianyuan.tournament"), shorter)
    ).stdout
    assert re.search(r"sims4 against sims16 +[-+]\d+", output)


@pytest.mark.usefixtures("with_torch")
def test_what_needs_pytorch_passes_the_type_checker(tmp_path):
    files = [PACKAGE / "python" / "tianyuan" / "net.py", *PACKAGE.glob("examples/*.py")]
    flags = [
        "--python-executable",
        TORCH_PYTHON,
        "--cache-dir",
        tmp_path,
        "--follow-imports",
        "silent",
    ]
    run(
        sys.executable, "-m", "mypy", *flags, "--allow-untyped-calls", *files, cwd=ROOT, timeout=600
    )
