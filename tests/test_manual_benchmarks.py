"""The manual's benchmarks, shortened. They must give their figures, whatever those are."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from manual import block, changed, commands, inline, shell
from programs import ROOT, binary, need

pytestmark = pytest.mark.release

SMALL_MODEL = ROOT / "tests/released/format-1/model.safetensors"
FINISHED = "(;SZ[7]RU[Chinese]KM[7.5]AB[da:dg][ad:cd]AW[ea:eg][fd:gd][ba])"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """What each prints. Most watch the clock, so they end sooner side by side."""
    folder = tmp_path_factory.mktemp("records")
    (folder / "a.sgf").write_text(FINISHED)
    (folder / "expected.tsv").write_text("file\tdead\tresult\na.sgf\tB7\tW+0.5\n")
    beside_open_spiel, simulator, _ = commands(block("docs/performance.md", "tianyuan bench"))
    (net,) = commands(block("docs/performance.md", "tianyuan-selfplay bench"))
    (self_play,) = commands(block("docs/performance.md", "self_play.py"))
    check_speed = inline("docs/performance.md", "check_speed.py DIR")
    dead_stones = inline("docs/performance.md", "dead_stones.py")
    shortened = {
        "net": f"{net} --model {SMALL_MODEL} --seconds 1 --json",
        "environment": changed(beside_open_spiel, {".tools/venv/bin/python": "python"}) + " 1",
        "self_play": changed(self_play, {".tools/venv/bin/python": "python"}) + " 0",
        "simulator": f"{simulator} --seconds 0",
        "check_speed": changed(check_speed, {"DIR": folder}) + " --scale 6",
        "results": changed(inline("docs/performance.md", "results.py"), {"DIR": folder}),
        "dead_stones": changed(dead_stones, {"DIR": folder}),
    }
    folders = [binary("tianyuan").parent, Path(sys.executable).parent, Path(need("gnugo")).parent]
    path = f'PATH="{":".join(map(str, folders))}:$PATH"'
    with ThreadPoolExecutor() as pool:
        started = {
            name: pool.submit(shell, f"{path}; {command}", cwd=ROOT, timeout=600)
            for name, command in shortened.items()
        }
        yield lambda name: started[name].result()


@pytest.mark.usefixtures("in_empty_folder", "printed")
def test_workers():
    # Each worker stops after its five games, long before its minute is up.
    command = f"{ROOT / inline('docs/scaling.md', 'benches/')} 60 --set game.size=3"
    figures = shell(command, env={"TIANYUAN_METRICS": "127.0.0.1:0", "TIANYUAN_GAMES": "5"})
    assert re.match(r"one worker: [\d.]+ games a second\ntwo workers: [\d.]+x that", figures)


def test_the_simulator(printed):
    assert re.match(r"9x9.*\n +\d+ steps a second", printed("simulator"))


def test_the_environment_beside_open_spiel(printed):
    assert len(re.findall(r"[\d.]+x OpenSpiel", printed("environment"))) == 4


def test_self_play_beside_mctx(printed):
    assert len(re.findall(r"simulations a second, [\d.]+x mctx", printed("self_play"))) == 2


def test_reading_files_beside_sgfmill(printed):
    assert re.match(r"Tianyuan [\d.]+ ms, sgfmill \d+ ms", printed("check_speed"))
    assert printed("check_speed").count("ten times the") == 12


def test_dead_stones_beside_gnu_go(printed):
    for name in ("Tianyuan", "GNU Go"):
        assert f"{name}: 1 of 1 exact" in printed("dead_stones")


def test_results_beside_gnu_go(printed):
    assert "Tianyuan: 1 of 1 exact" in printed("results")
    assert re.search(r"GNU Go: [01] of 1 exact.*\n[\d.]+× GNU Go's speed", printed("results"))


def test_the_net(printed):
    lines = [json.loads(line) for line in printed("net").splitlines()]
    measured = {(it["path"], it["batch"]) for it in lines if it["evaluations_per_second"] > 0}
    paths, batches = ("int8", "tch bf16", "tch fp32"), (1, 16, 64, 256)
    alone = {(path, batch) for path in paths for batch in batches}
    assert measured == alone | {("self-play", 8), ("learner", 64)}
