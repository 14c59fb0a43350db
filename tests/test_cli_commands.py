"""Mistakes on the command line, `perft` and `bench`."""

import re

import pytest

from programs import tianyuan, verdict


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("", "Usage"),
        ("chek", "check"),
        ("check", "PATH"),
        ("check --svg", "PATH"),
        ("check --rules klingon -", "japanese"),
        ("check --ko super -", "positional"),
        ("check --suicide=perhaps -", "--suicide"),
        ("check - --json --svg", "--svg FILE.svg"),
        ("score --komi 6.3 -", "--komi"),
        ("score --komi nan -", "--komi"),
        ("score --dead I5 -", "--dead"),
        ("perft --size 26 --depth 1", "board limit"),
        ("perft --size 3x --depth 1", "--size"),
        ("perft --size 3", "--depth"),
        ("bench --threads 0", "--threads"),
        ("bench --games 0", "--games"),
        ("bench --seconds=-1", "--seconds"),
    ],
)
def test_a_mistake_is_refused_by_name(arguments, named):
    done = tianyuan(*arguments.split(), status=2)
    assert named in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("size", "depth", "count"),
    [("9", 0, 1), ("19", 1, 362), ("25x2", 1, 51), ("9", 2, 81 * 81 + 82)],
)
def test_perft_where_arithmetic_gives_the_count(size, depth, count):
    assert tianyuan("perft", "--size", size, "--depth", depth).stdout == f"{count}\n"


def test_perft_finds_fewer_sequences_under_stricter_rules():
    def count(*flags):
        return int(tianyuan("perft", "--size", "2x2", "--depth", 10, *flags).stdout)

    assert count() == count("--ko", "positional")
    assert count() < count("--ko", "situational") < count("--ko", "simple")
    assert count("--ko", "simple") < count("--ko", "simple", "--suicide")


@pytest.mark.parametrize("threads", [1, 2])
def test_bench_json(threads):
    figures = verdict("bench", "--size", "5x7", "--threads", threads, "--games", 8, "--seconds", 0)
    assert (figures["width"], figures["height"], figures["threads"]) == (5, 7, threads)
    for name in ["steps_per_second", "observed_steps_per_second", "playouts_per_second"]:
        assert isinstance(figures[name], int)
        assert figures[name] > 0


def test_bench_for_people():
    output = tianyuan("bench", "--games", 2, "--seconds", 0.01).stdout
    assert output.startswith("19x19")
    assert re.search(r"\d+ steps a second", output)
    assert re.search(r"\d+ playouts a second", output)
