"""What a release has promised of the Python package: its public names and their signatures.

After an addition, `.tools/venv/bin/python scripts/python_api.py --write` holds that too.
"""

import shutil
import sys

import pytest

from programs import ROOT, run


def check(*flags, status):
    return run(sys.executable, ROOT / "scripts/python_api.py", *flags, status=status).stdout


@pytest.fixture
def check_edited(tmp_path):
    """Checks a copy of the package in which some words of some files are replaced."""
    shutil.copy(ROOT / "training/pyproject.toml", tmp_path)
    package = shutil.copytree(ROOT / "training/python", tmp_path / "python") / "tianyuan"

    def edited(*edits, status):
        for file, old, new in edits:
            source = (package / file).read_text()
            assert old in source
            (package / file).write_text(source.replace(old, new))
        return check("--project", tmp_path, status=status)

    return edited


def test_the_package_breaks_no_program():
    assert check(status=0) == ""


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("__init__.py", '    "unpack_bits",\n', "", "tianyuan.unpack_bits is gone"),
        ("_core.pyi", "def undo(", "def take_back(", "tianyuan.Game.undo is gone"),
        ("_core.pyi", "@property\n    def is_over", "def is_over", "is_over is no longer"),
        ("net.py", "    lead: Tensor\n", "", "tianyuan.net.Outputs.lead is gone"),
        ("_errors.py", "(ValueError)", "(Exception)", "lost its base ValueError"),
        ("_env.py", "str = 19", "str = 9", "tianyuan.BatchEnv() took"),
        ("_env.py", "source: ArrayLike, target: ArrayLike", "target, source", "BatchEnv.copy took"),
        ("_env.py", "save(self, game", "save(self, place", "BatchEnv.save took"),
        ("_env.py", "save(self, game", "save(self, *, game", "BatchEnv.save took"),
        ("runs.py", "def games(self", "def games(self, *, since: int", "Run.games took"),
        ("_step.py", "    to_move:", "    moves: int\n    to_move:", "tianyuan.Step() took"),
        ("_cluster/options.py", '"--binary"', '"--program"', "tianyuan-cluster --binary is gone"),
    ],
)
def test_a_breaking_change_is_noticed(check_edited, file, old, new, named):
    assert named in check_edited((file, old, new), status=1)


def test_additions_break_nothing(check_edited):
    additions = [
        ("runs.py", '["Run", ', '["Rating", "Run", '),
        ("runs.py", "class Run:", "class Rating: ...\nclass Run:"),
        ("runs.py", "def games(self", "def games(self, since: int = 0"),
        ("_env.py", "        max_moves: int", "        handicap: int = 0,\n        max_moves: int"),
        ("_env.py", "source: ArrayLike, target: ArrayLike", "source=0, target=1"),
        ("_step.py", "    to_move:", "    moves: int = 0\n    to_move:"),
        ("_core.pyi", "    def undo(", "    def redo(self) -> None: ...\n    def undo("),
    ]
    assert check_edited(*additions, status=0) == ""
