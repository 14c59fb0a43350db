"""The manual's commands that train a net, look at its run and play it, cut down to moments."""

import json
import re
import sys
from pathlib import Path

import pytest

from manual import block, changed, in_background, inline, shell
from programs import ROOT, need, wait_for
from scraping import fetch
from serving import FREE_PORT
from training import models, safetensors, train_serially

pytestmark = pytest.mark.usefixtures("in_empty_folder")

MOMENT = "--minutes 0.005"
SHORT = {"TIANYUAN_METRICS": FREE_PORT, "TIANYUAN_VISITS": "1"}
ON_A_SMALL_BOARD = SHORT | {"TIANYUAN_SIZE": "5"}
A_MOVE = re.compile(r"= [A-HJ][1-9]\n\n")


def described(run):
    return safetensors(models(Path(run))[-1])[0]["__metadata__"]


def test_training_and_playing_the_result():
    code = changed(block("docs/training.md", "gtp --model"), {"--minutes 5": MOMENT})
    assert A_MOVE.fullmatch(shell(code, stdin="genmove b\n", env=SHORT))
    assert described("runs/first")["board"] == "9x9"


def test_every_option_of_gtp():
    given = {"[": "", "]": "", "FILE_OR_RUN": "built-in", "NAME": "japanese"}
    command = changed(block("docs/playing.md", "tianyuan-selfplay gtp"), given)
    assert A_MOVE.fullmatch(shell(command, stdin="genmove b\n"))


@pytest.mark.release
def test_training_against_gnu_go_and_going_on(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(need("gnugo")).parent), prepend=":")
    shorter = {"--minutes 5": MOMENT, "--games 20": "--games 1"}
    printed = shell(changed(block("docs/training.md", "GNUGO="), shorter), env=ON_A_SMALL_BOARD)
    assert re.match(r"runs/five won \d of 1 ", printed)
    go_on = changed(inline("docs/training.md", "--minutes 30"), {"--minutes 30": MOMENT})
    assert "resuming" in shell(f"{go_on} 2>&1", env=SHORT)


@pytest.mark.release
def test_drawing_the_learning_curve():
    need("gnugo")
    train_serially(Path("runs/five"), "--games", 60)
    own = {".tools/venv/bin/python ": f"{sys.executable} {ROOT}/", "docs/": ""}
    command = changed(inline("docs/training.md", "learning_curve.py"), own)
    printed = shell(f"PATH=$PATH:/usr/games {command} --games 1", env=ON_A_SMALL_BOARD)
    assert re.match(r"[\d.]+ minutes: [01] of 1\n", printed)
    assert Path("learning-curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.release
def test_carrying_the_built_in_model_over_to_13x13():
    code = changed(block("docs/training.md", "--config 13x13"), {"--minutes 20": MOMENT})
    assert re.match(r"runs/13x13 won \d of 1 ", shell(code, env=SHORT | {"TIANYUAN_GAMES": "1"}))
    assert described("runs/13x13")["board"] == "13x13"


@pytest.mark.release
def test_int8_against_tch():
    command = changed(block("docs/performance.md", "--inference tch"), {"--games 400": "--games 1"})
    printed = shell(f"{command} 2>&1", env=ON_A_SMALL_BOARD)
    assert re.search(r"built-in@32 won \d of 1 ", printed)
    assert "forfeits" not in printed


def test_exporting_and_drawing_a_run():
    train_serially(Path("runs/first"), "--games", 10)
    shell(block("docs/runs.md", "export"))
    assert len(list(Path("games").glob("*.sgf"))) >= 10
    assert list(Path("samples").glob("*.npz"))

    (report := Path("runs/first/report.html")).unlink()
    shell(changed(inline("docs/runs.md", "report --run"), {"DIR": "runs/first"}))
    assert "<svg" in report.read_text()


@pytest.mark.release
def test_tensorboard_shows_a_run(tmp_path):
    train_serially(Path("runs/first"), "--games", 60)
    command = inline("docs/runs.md", "--logdir") + " --host 127.0.0.1 --port 0"
    with in_background(command, tmp_path / "log", {"TMPDIR": str(tmp_path)}) as board:
        url = board.wait_for_output(re.compile(r"http://127\.0\.0\.1:\d+/"))[0]

        def curves():
            return json.loads(fetch(url + "data/plugin/scalars/tags")).get("first/tensorboard", ())

        wait_for(lambda: "loss/policy" in curves(), "the run's curves")
