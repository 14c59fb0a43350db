"""The Python package's client and its reader of runs, against the real binaries."""

import shutil
import signal
import zlib

import grpc
import numpy as np
import pytest
from tianyuan import Game, proto
from tianyuan.client import Client
from tianyuan.runs import Run

from training import stored_games, train_serially


def test_the_client_asks_about_a_game_given_in_any_way(server):
    game = Game(9)
    game.play("E5")
    with Client(server.address) as client:
        for given in (game, game.to_sgf(), game.to_sgf().encode(), {"size": 9, "moves": ["E5"]}):
            assert client.check_move(given, "E5").illegal.reason == proto.REASON_OCCUPIED
        assert list(client.legal_moves(game).moves) == game.legal_moves()
        assert client.check_game(game).moves == 1
        assert client.score(game, dead=[]).result == game.count(dead=[]).result == "B+73.5"
        questions = [{"id": name, "check_game": {"game": {"size": 9}}} for name in "ab"]
        for answers in (client.ask(questions), client.stream(questions)):
            assert [(it.id, it.check_game.legal) for it in answers] == [("a", True), ("b", True)]
        with pytest.raises(grpc.RpcError, match="INVALID_ARGUMENT"):
            client.score({"size": 99})
        with pytest.raises(ValueError, match="no call"):
            client.call("RulesService/Win")


def test_a_batch_and_a_stream_take_a_game_given_in_any_way(server):
    game = Game(9)
    game.play("E5")
    ways = (game, game.to_sgf(), game.to_sgf().encode(), {"size": 9, "moves": ["E5"]})
    questions = [{"check_move": {"game": given, "move": "E5"}} for given in ways]
    with Client(server.address) as client:
        for answers in (client.ask(questions), client.stream(questions)):
            reasons = [proto.Reason.Name(it.check_move.illegal.reason) for it in answers]
            assert reasons == ["REASON_OCCUPIED"] * len(ways)
    assert questions[0]["check_move"]["game"] is game


def test_a_stream_raises_the_callers_own_mistake_after_the_answers_before_it(server):
    with Client(server.address) as client:
        answers = client.stream([{"id": "a", "check_game": {"game": {}}}, {"scor": {}}])
        assert next(answers).id == "a"
        with pytest.raises(ValueError, match="scor"):
            next(answers)


def test_the_client_says_what_it_takes_instead(server):
    with Client(server.address) as client:
        with pytest.raises(TypeError, match="list of points"):
            client.score(Game(9), dead="E5")
        with pytest.raises(ValueError, match="use `stream`"):
            client.call("RulesService/AskStream", question={})


def test_the_client_watches_a_game_and_rejoins(start_server):
    with Client(start_server().address) as client:
        made = client.call("GameService/CreateGame", first_name="Ann", second_name="Bo")
        game_id = made.game.game_id
        updates = client.call("GameService/WatchGame", game_id=game_id, after_event=0)
        seen = next(updates).events[-1].number
        updates.cancel()
        client.call(
            "GameService/Resign", game_id=game_id, role="ROLE_BLACK", token=made.first_token
        )
        (update,) = client.call("GameService/WatchGame", game_id=game_id, after_event=seen)
        assert [it.WhichOneof("kind") for it in update.events] == ["resigned", "ended"]
        assert proto.Phase.Name(update.game.phase) == "PHASE_OVER"


def test_a_call_that_the_client_makes_again_after_a_timeout_takes_effect_once(start_server):
    server = start_server()
    with Client(server.address, timeout=2) as client:
        assert not client.call("GameService/ListGames").games
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
            client.call("GameService/CreateGame", first_name="Ann")
        (request_id,) = client._unanswered[""].values()
        server.process.send_signal(signal.SIGCONT)
        again = client.call("GameService/CreateGame", first_name="Ann")
        late = client.call("GameService/CreateGame", first_name="Ann", request_id=request_id)
        another = client.call("GameService/CreateGame", first_name="Ann")
        assert late.first_token == again.first_token != another.first_token
        assert len(client.call("GameService/ListGames").games) == 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("python") / "run"
    train_serially(path, "--games", 40)
    return path


def test_the_reader_gives_every_stored_game(folder, protos):
    run = Run(folder)
    games, stored = list(run.games()), stored_games(protos, folder)
    assert [game.actions.tolist() for game in games] == [list(it.packed_moves) for it in stored]
    assert games
    assert run.models()
    assert run.history().format_version == 1
    for game in games[:20]:
        assert game.ownership.sum() - game.komi == game.black_lead
        assert np.allclose(game.policies.sum(1), 1, atol=0.05)
        for move, policy in zip(game.searched, game.policies, strict=True):
            assert not policy[~game.game(moves=move).legal_mask()].any()


def test_a_damaged_chunk_is_left_out_and_a_newer_one_refused(folder, protos, tmp_path):
    run = Run(shutil.copytree(folder, tmp_path / "run"))
    count, first = len(list(run.games())), min(run.folder.glob("games/*.pb"))
    extra = first.with_name("9-0-0-0.pb")
    for damaged in (b"", first.read_bytes()[:-9], b"\xff" * 9):
        extra.write_bytes(damaged)
        with pytest.warns(UserWarning, match="9-0-0-0.pb is damaged"):
            assert len(list(run.games())) == count
    newer = protos.GameChunk(format_version=3).SerializeToString()
    extra.write_bytes(newer + protos.GameChunk(checksum=zlib.crc32(newer)).SerializeToString())
    with pytest.raises(ValueError, match="needs a newer Tianyuan"):
        list(run.games())
    with pytest.raises(FileNotFoundError, match="not a run"):
        Run(tmp_path)
    with pytest.raises(ValueError, match="s3://runs/big is not a folder"):
        Run("s3://runs/big")
