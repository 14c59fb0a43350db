"""The Rust libraries keep every public item that was released."""

import runpy
import sys

import pytest

from programs import ROOT, run

SCRIPT = ROOT / "scripts" / "rust_api.py"
RELEASED = (ROOT / "tests" / "released" / "tianyuan_rules.txt").read_text().splitlines()
breaks = runpy.run_path(str(SCRIPT))["breaks"]


@pytest.mark.release
def test_the_libraries_break_no_program():
    run(sys.executable, SCRIPT, timeout=1800)


def test_a_changed_signature_would_be_noticed():
    changed = [item.replace(", u64) -> tianyuan_rules::Playout", ")") for item in RELEASED]
    (found,) = breaks(RELEASED, changed)
    assert "Game::playout" in found


@pytest.mark.parametrize(
    ("added", "is_break"),
    [
        ("pub tianyuan_rules::Color::Red", True),
        ("pub tianyuan_rules::Move::Resign(tianyuan_rules::Color)", True),
        ("pub tianyuan_rules::IllegalMove::Ko::threats: usize", True),
        ("pub tianyuan_rules::referee::Displacement::by: tianyuan_rules::Color", True),
        ("pub tianyuan_rules::IllegalMove::Unsporting", False),
        ("pub tianyuan_rules::Count::bonus: tianyuan_rules::Points", False),
        ("pub fn tianyuan_rules::Color::is_black(self) -> bool", False),
    ],
)
def test_only_a_type_that_was_left_open_may_grow(added, is_break):
    assert bool(list(breaks(RELEASED, [*RELEASED, added]))) == is_break
