"""The manual's commands for files and for the service, as written there but on free ports."""

import json
import re
from pathlib import Path

import pytest

from manual import at, block, changed, in_background, inline, shell
from programs import ROOT, need
from serving import FREE_PORT
from training import serving_engine

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_a_transcript_shows_what_is_printed():
    for transcript in (block("README.md", "$ echo"), block("docs/cli.md", "$ tianyuan")):
        command, shown = transcript.removeprefix("$ ").split("\n", 1)
        assert shell(command) == shown


def test_help_and_completions():
    assert "score" in shell(inline("docs/cli.md", "tianyuan --help"))
    assert "--dead" in shell(changed(inline("docs/cli.md", "COMMAND"), {"COMMAND": "score"}))
    completed = shell(block("docs/install.md", "source") + "complete -p tianyuan tianyuan-selfplay")
    assert completed.count("-F _tianyuan") == 2


def test_checking_and_scoring_files():
    Path("games").mkdir()
    for file in ("a.sgf", "games/b.sgf"):
        Path(file).write_text("(;SZ[19];B[dp];W[pd])")
    assert "Dead: Q16 D4" in shell(block("docs/cli.md", "tianyuan check"))
    assert "<svg" in Path("a.svg").read_text()


def test_asking_by_curl(server):
    need("curl")
    for command in (block("README.md", "curl --json"), block("docs/service.md", "curl --json")):
        assert json.loads(shell(at(server.address, command)))["result"] == "B+73.5"


def test_asking_by_grpcurl(server):
    need("grpcurl")
    assert "rpc CheckMove" in shell(at(server.address, inline("docs/service.md", "grpcurl")))
    answer = shell(at(server.address, block("docs/service.md", "grpcurl")))
    assert json.loads(answer)["legal"] is False


def test_asking_for_health(server):
    command = inline("docs/operations.md", "tianyuan health")
    assert shell(changed(command, {"[ADDRESS]": server.address})) == "serving\n"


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


def test_asking_the_engine_directly_and_through_the_service(protos, tmp_path):
    need("grpcurl")
    ask = block("docs/playing.md", "ChooseMove")
    ports = {"TIANYUAN_LISTEN": FREE_PORT, "TIANYUAN_METRICS": FREE_PORT}
    with serving_engine(protos, tmp_path / "engine.log") as engine:
        serve = at(engine.where["grpc"], inline("docs/playing.md", "serve --engine"))
        with in_background(serve, tmp_path / "service.log", ports) as service:
            passing_on = service.wait_for_output(re.compile(r"serving grpc=(\S+)"))[1]
            for address in (engine.where["grpc"], passing_on):
                assert json.loads(shell(at(address, ask)))["color"] == "COLOR_WHITE"


def test_a_servers_own_names(start_server):
    need("grpcurl")
    printed = shell(at(start_server().address, block("docs/backend.md", "CreateGame")))
    (listed,) = json.loads(printed[printed.index("\n}\n") + 2 :])["games"]
    assert (listed["details"]["externalId"], listed["awaited"]) == ("g1", ["SEAT_SECOND"])


def test_reviewing_a_file():
    Path("game.sgf").write_text("(;SZ[7];B[aa])")
    for command in (block("docs/review.md", "--sgf"), inline("README.md", "selfplay review")):
        assert "1  Black A7" in shell(command)
    assert "SBKV" in Path("reviewed.sgf").read_text()
