"""The manual's commands that train a net, look at its run and play it, cut down to moments."""

import json
import re
import sys
from pathlib import Path

import pytest

from manual import block, changed, in_background, inline, prose, shell
from programs import ROOT, wait_for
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
def test_the_learning_curve_with_another_engine_in_katagos_place():
    katago = "katago gtp -model g170-b6c96.bin.gz -config katago.cfg -override-config maxVisits"
    shorter = {
        "--minutes 10": MOMENT,
        "--games 100": "--games 1",
        "docs/learning-curve.png": "curve.png --games 1",
    }
    own = {
        katago: "tianyuan-selfplay gtp --visits",
        ".tools/venv/bin/python ": f"{sys.executable} {ROOT}/",
    }
    printed = shell(
        changed(block("docs/training.md", "KATAGO="), shorter | own), env=ON_A_SMALL_BOARD
    )
    assert re.search(r"[\d.]+ minutes: [01] of 1 against b6c96, 16 visits\nruns/ten won", printed)
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.release
def test_each_row_of_the_methods_table():
    rows = re.findall(r"^\| [^|]+ \| `(--[^`]+)` \|", prose("docs/training.md"), re.MULTILINE)
    shorter = {"--minutes 0.5": "--games 2", "--visits 16": "--visits 1", "--games 20": "--games 1"}
    printed = shell(changed(block("docs/training.md", "CHANGE="), shorter), env=SHORT)
    assert "runs/changed-* against runs/default-*" in printed
    assert described("runs/changed-1")["architecture"] == "plain-1"
    settings = set()
    for number, flags in enumerate(["", *rows]):
        train_serially(Path(f"row-{number}"), "--games", 1, *flags.split(), settings="game.size=5")
        settings.add(Path(f"row-{number}/config.toml").read_text())
    assert len(settings) == len(rows) + 1 > 4


@pytest.mark.release
def test_the_built_in_models_recipe():
    for folder in (Path("records"), Path("long-records")):
        folder.mkdir()
        (folder / "a.sgf").write_text("(;SZ[19];B[pd];W[dp];B[pp];W[dd])")
    code = re.sub(r"--minutes \d+", "--games 1", block("docs/training.md", "records=runs/records"))
    shell(
        changed(code, {"training/": f"{ROOT}/training/", "--held-out 0.01": "--held-out 0"}),
        env=SHORT,
    )
    facts = ["architecture", "blocks", "channels", "board", "rules", "komi"]
    shipped = safetensors(ROOT / "training/models/mixed.safetensors")[0]["__metadata__"]
    assert [described("runs/last")[it] for it in facts] == [shipped[it] for it in facts]


@pytest.mark.release
def test_carrying_the_built_in_model_over_to_13x13():
    code = changed(block("docs/training.md", "--config 13x13"), {"--minutes 20": MOMENT})
    assert re.match(r"runs/13x13 won \d of 1 ", shell(code, env=SHORT | {"TIANYUAN_GAMES": "1"}))
    assert described("runs/13x13")["board"] == "13x13"


@pytest.mark.release
def test_int8_against_tch():
    own = {"--games 400": "--games 1 2>&1", "=training/": f"={ROOT}/training/"}
    printed = shell(
        changed(block("docs/performance.md", "--inference tch"), own), env=ON_A_SMALL_BOARD
    )
    assert re.search(r"safetensors@32 won \d of 1 ", printed)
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
