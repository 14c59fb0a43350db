"""Malformed requests and limits."""

import math

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from sample_games import FINISHED_ROWS, sgf

NINE = {"size": 9}
FINISHED = {"position": {"rows": FINISHED_ROWS}}
GOOD = {"id": "good", "check_move": {"game": NINE, "move": "E5"}}
KINDS = {
    "CheckMove": "check_move",
    "ListLegalMoves": "list_legal_moves",
    "CheckGame": "check_game",
    "Score": "score",
    "ListChains": "list_chains",
}

MALFORMED_GAMES = [
    ("size", {"size": 0}),
    ("size", {"size": 1}),
    ("size", {"size": 26}),
    ("size", {"size": 2**32 - 1}),
    ("size", {"size": 9, "width": 9}),
    ("width", {"height": 9}),
    ("height", {"width": 9}),
    ("width", {"width": 26, "height": 9}),
    ("height", {"width": 9, "height": 26}),
    ("rules", {"rules": "klingon"}),
    ("options.repetition", {"options": {"repetition": 99}}),
    ("options.counting", {"options": {"counting": -1}}),
    ("komi", {"komi": 6.3}),
    ("komi", {"komi": math.nan}),
    ("komi", {"komi": math.inf}),
    ("komi", {"komi": 1e30}),
    ("handicap", {"size": 9, "handicap": 81}),
    ("handicap", {"rules": "japanese", "handicap": 10}),
    ("handicap", {"size": 5, "rules": "japanese", "handicap": 2}),
    ("moves[1]", {"moves": ["D4", "I5"]}),
    ("moves[0]", {"moves": [""]}),
    ("moves[0]", {"moves": ["red D4"]}),
    ("moves[0]", {"moves": ["天元"]}),
    ("moves[0]", {"moves": ["D" * 100_000]}),
    ("packed_moves[1]", {"size": 9, "packed_moves": [81, 82]}),
    ("packed_moves", {"moves": ["D4"], "packed_moves": [0]}),
    ("sgf", {"sgf": "not a record"}),
    ("sgf", {"sgf": "(;SZ[9];B[aa]"}),
    ("sgf_bytes", {"sgf_bytes": bytes(range(256))}),
    ("sgf_bytes", {"sgf": "(;)", "sgf_bytes": b"(;)"}),
    ("size", {"sgf": "(;)", "size": 9}),
    ("moves", {"sgf": "(;)", "moves": ["D4"]}),
    ("position", {"sgf": "(;)", "position": {}}),
    ("position.rows", {"position": {"rows": ["...", ".."]}}),
    ("position.rows", {"position": {"rows": ["?.", ".."]}}),
    ("position.rows", {"position": {"rows": ["BW", "W."]}}),
    ("position.rows", {"size": 9, "position": {"rows": ["..", ".."]}}),
    ("position.black[1]", {"size": 9, "position": {"black": ["A1", "K10"]}}),
    ("position.white[0]", {"position": {"black": ["A1"], "white": ["A1"]}}),
    ("position.black", {"position": {"black": ["A1"], "white": ["A2", "B1"]}}),
    ("position.to_move", {"position": {"to_move": 3}}),
    ("position.captured_by", {"position": {"captured_by": {"white": 2**32 - 1}}}),
]

MALFORMED = [
    *((method, "game", {}) for method in KINDS),
    *(("CheckGame", f"game.{field}", {"game": game}) for field, game in MALFORMED_GAMES),
    ("CheckMove", "move", {"game": NINE}),
    ("CheckMove", "move", {"game": NINE, "move": "4D"}),
    ("Score", "dead[1]", {"game": FINISHED, "dead": ["A3", "pass"]}),
    ("Score", "dead[0]", {"game": FINISHED, "dead": ["T19"]}),
    ("Score", "dead", {"game": FINISHED, "dead": ["B3"]}),
    ("Score", "dead", {"game": FINISHED, "dead": ["A3"], "dead_stones": "DEAD_STONES_AUTO"}),
    ("Score", "dead_stones", {"game": FINISHED, "dead_stones": 9}),
    ("ListChains", "points[0]", {"game": NINE, "points": ["K10"]}),
]


def violation(server, method, **fields):
    """What a call that must be INVALID_ARGUMENT says in its BadRequest detail."""
    with pytest.raises(grpc.RpcError) as refusal:
        server.call(method, **fields)
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT, refusal.value.details()
    (detail,) = rpc_status.from_call(refusal.value).details
    bad_request = error_details_pb2.BadRequest()
    assert detail.Unpack(bad_request)
    (found,) = bad_request.field_violations
    assert found.description
    assert refusal.value.details() == f"{found.field}: {found.description}"
    return found


@pytest.mark.parametrize(
    ("method", "field", "fields"), MALFORMED, ids=[f"{row[0]} {row[1]} " for row in MALFORMED]
)
def test_a_malformed_request_names_its_field_and_fails_alone(server, protos, method, field, fields):
    found = violation(server, method, **fields)
    assert found.field == field

    bad = {"id": "bad", KINDS[method]: fields}
    refusal = protos.Answer(
        id="bad", invalid_argument={"field": field, "message": found.description}
    )
    batched = server.call("AskBatch", questions=[GOOD, bad, GOOD]).answers
    with server.stream() as stream:
        streamed = [stream.ask(**question) for question in [GOOD, bad, GOOD]]
    for before, refused, after in [batched, streamed]:
        assert refused == refusal
        assert before.check_move.legal
        assert after.check_move.legal


def test_a_question_that_asks_nothing(server):
    (answer,) = server.call("AskBatch", questions=[{"id": "empty"}]).answers
    assert (answer.id, answer.invalid_argument.field) == ("empty", "kind")
    with server.stream() as stream:
        assert stream.ask().invalid_argument.field == "kind"


def test_an_error_in_sgf_gives_its_line(server):
    found = violation(server, "Score", game={"sgf": "(;SZ[9]\n;B[aa]\n;W[b"})
    assert found.description.startswith("line 3: ")


@pytest.mark.parametrize(
    ("field", "game", "limit"),
    [
        ("game.size", {"size": 26}, "board limit"),
        ("game.sgf", {"sgf": "(;SZ[26])"}, "board limit"),
        ("game.position.rows", {"position": {"rows": ["." * 26] * 2}}, "board limit"),
        ("game.moves", {"moves": ["pass"] * 20_001}, "move limit"),
        ("game.packed_moves", {"packed_moves": [361] * 20_001}, "move limit"),
        ("game.sgf", {"sgf": sgf(9, ["pass"] * 20_001)}, "move limit"),
    ],
)
def test_a_limit_is_refused_by_name(server, field, game, limit):
    found = violation(server, "CheckGame", game=game)
    assert found.field == field
    assert limit in found.description


def assert_batch_limit(server, limit):
    question = {"check_move": {"game": {"size": 2, "rules": "aga", "komi": 0}, "move": "A1"}}
    assert len(server.call("AskBatch", questions=[question] * limit).answers) == limit
    found = violation(server, "AskBatch", questions=[question] * (limit + 1))
    assert found.field == "questions"
    assert f"batch limit of {limit}" in found.description


def assert_request_limit(server, limit):
    def game(length):
        return {"sgf": f"(;C[{'x' * length}])"}

    assert server.call("CheckGame", game=game(limit - 100)).legal
    with pytest.raises(grpc.RpcError) as refusal:
        server.call("CheckGame", game=game(limit))
    assert refusal.value.code().name == "RESOURCE_EXHAUSTED"
    assert "request limit" in refusal.value.details()
    assert str(limit) in refusal.value.details()
    assert server.call("CheckGame", game=NINE).legal


def test_the_default_limits(server):
    assert_batch_limit(server, 10_000)
    assert_request_limit(server, 4 << 20)


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["--max-batch", 3, "--max-request-bytes", 1000], {}),
        ([], {"TIANYUAN_MAX_BATCH": "3", "TIANYUAN_MAX_REQUEST_BYTES": "1000"}),
        (["--max-batch", 3], {"TIANYUAN_MAX_BATCH": "7", "TIANYUAN_MAX_REQUEST_BYTES": "1000"}),
    ],
    ids=["flags", "variables", "a flag beats its variable"],
)
def test_an_operator_sets_the_limits(start_server, flags, env):
    server = start_server(*flags, env=env)
    assert_batch_limit(server, 3)
    assert_request_limit(server, 1000)


def test_text_that_is_not_utf8_is_malformed_too(server):
    call = server.channel.unary_unary("/tianyuan.v1.RulesService/CheckGame")
    with pytest.raises(grpc.RpcError) as refusal:
        call(b"\x0a\x03\x0a\x01\xff")
    assert refusal.value.code().name == "INVALID_ARGUMENT"
    assert "sgf" in refusal.value.details()


def test_a_question_that_cannot_be_decoded_fails_alone(server, protos):
    good = protos.AskBatchRequest(questions=[{"check_game": {"game": NINE}}]).SerializeToString()
    call = server.channel.unary_unary("/tianyuan.v1.RulesService/AskBatch")
    bad, after = protos.AskBatchResponse.FromString(call(b"\x0a\x03\x0a\x01\xff" + good)).answers
    assert "Question.id" in bad.invalid_argument.message
    assert after.check_game.legal
