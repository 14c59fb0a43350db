"""The manual's commands, run as they are written there, but on free ports."""

import json
import re
from pathlib import Path

import pytest

from manual import at, block, shell
from programs import ROOT, need
from training import serving_engine, train_serially

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize(
    ("page", "words"), [("README.md", "$ echo"), ("docs/cli.md", "$ tianyuan")]
)
def test_a_transcript_shows_what_is_printed(page, words):
    command, shown = block(page, words).removeprefix("$ ").split("\n", 1)
    assert shell(command) == shown


def test_checking_and_scoring_files():
    Path("games").mkdir()
    for file in ("a.sgf", "games/b.sgf"):
        Path(file).write_text("(;SZ[19];B[dp];W[pd])")
    assert "Dead: Q16 D4" in shell(block("docs/cli.md", "tianyuan check"))
    assert "<svg" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("page", "program", "field", "value"),
    [
        ("README.md", "curl", "result", "B+73.5"),
        ("docs/service.md", "curl", "result", "B+73.5"),
        ("docs/service.md", "grpcurl", "legal", False),
    ],
)
def test_asking_the_service(server, page, program, field, value):
    need(program)
    words = "curl --json" if program == "curl" else program
    assert json.loads(shell(at(server.address, block(page, words))))[field] == value


def test_each_way_to_give_a_game(server):
    for line in block("docs/service.md", "packed_moves").splitlines():
        assert server.call("CheckGame", game=json.loads(line)).legal, line


def test_stubs_of_ones_own(server):
    Path("proto").symlink_to(ROOT / "proto")
    shell(block("docs/service.md", "grpc_tools").removeprefix("pip install grpcio-tools\n"))
    Path("ask.py").write_text(at(server.address, block("docs/service.md", "RulesServiceStub")))
    assert re.match(r"False .*E5", shell("python ask.py"))


def test_a_refereed_game(start_server):
    need("curl"), need("jq")
    printed = shell(at(start_server().address, block("docs/games.md", "CreateGame")))
    assert ";B[ee]" in json.loads(printed.splitlines()[-1])["sgf"]


def test_asking_the_engine(protos, tmp_path):
    need("grpcurl")
    with serving_engine(protos, tmp_path / "log") as engine:
        printed = shell(at(engine.where["grpc"], block("docs/playing.md", "ChooseMove")))
    assert json.loads(printed)["color"] == "COLOR_WHITE"


def test_exporting_a_run():
    train_serially(Path("runs/first"), "--games", 10)
    shell(block("docs/runs.md", "export"))
    assert len(list(Path("games").glob("*.sgf"))) >= 10
    assert list(Path("samples").glob("*.npz"))
