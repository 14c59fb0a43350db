"""Tokens, sealed moves and hidden stones."""

import hashlib
from pathlib import Path

import pytest

from refereeing import FINISHED, Table, call, fails

READS = {"GetGame", "ListGames", "WatchGame", "WatchGames", "ExportSgf"}
DRAW = {"number": 1, "incident": "INCIDENT_BOARD_UPSET", "decision": "DECISION_DRAW"}
NOTE = {"incident": "INCIDENT_BOARD_UPSET", "decision": "DECISION_RESTORE"}
NIGIRI = {"colors": "COLOR_CHOICE_NIGIRI"}

# For each call that writes: the settings, the moves and calls before it, and a request that works.
WRITES = {
    "JoinGame": ({"names": ("Ann",)}, "", [], "second", {"name": "Bo"}),
    "HideStones": (NIGIRI, "", [], "first", {"stones": 3}),
    "GuessStones": (NIGIRI, "", [("first", "HideStones", {"stones": 3})], "second", {"odd": True}),
    "Play": ({"tournament": True}, "", [], "black", {"move_number": 1, "move": "C3"}),
    "Pass": ({}, "C3", [], "white", {"move_number": 2}),
    "Resign": ({}, "", [], "white", {}),
    "RequestUndo": ({}, "C3", [], "black", {"move_number": 1}),
    "AnswerUndo": (
        {},
        "C3",
        [("black", "RequestUndo", {"move_number": 1})],
        "white",
        {"move_number": 1, "consent": True},
    ),
    "MarkDead": ({}, FINISHED, [], "black", {"stones": ["D1"]}),
    "AcceptCount": ({}, FINISHED, [], "white", {"marking": 2}),
    "ResumePlay": ({}, FINISHED, [], "black", {"move_number": 15}),
    "Suspend": ({}, "", [], "referee", {}),
    "Adjourn": ({}, "", [], "referee", {}),
    "SealMove": ({}, "", [("referee", "Adjourn", {})], "black", {"move_number": 1, "move": "C3"}),
    "Reopen": ({}, "", [("referee", "Suspend", {})], "referee", {}),
    "AgreeDisplacement": (
        {},
        "C3",
        [],
        "white",
        {"displacement": {"from_point": "C3", "to_point": "C2"}},
    ),
    "Rule": ({}, "", [], "referee", {"ruling": DRAW}),
    "Appeal": ({}, "", [("referee", "Rule", {"ruling": DRAW})], "black", {"event_number": 4}),
    "AdjustClock": (
        {"time": {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 600}},
        "",
        [],
        "referee",
        {"color": "COLOR_WHITE", "add_seconds": 5},
    ),
    "DeleteGame": ({}, "", [], "referee", {}),
}


def test_the_table_has_every_call_that_writes(protos):
    service = protos.PlayRequest.DESCRIPTOR.file.services_by_name["GameService"]
    assert set(service.methods_by_name) == set(WRITES) | READS | {"CreateGame", "ReissueToken"}


@pytest.mark.parametrize("method", WRITES)
def test_only_the_right_token_changes_anything(game_server, method):
    settings, moves, before, who, fields = WRITES[method]
    table, other_game = Table(game_server, **settings), Table(game_server)
    table.play(moves)
    for actor, earlier, given in before:
        table.act(actor, earlier, **given)
    events, token = table.events(), table.tokens[who]

    with fails("UNAUTHENTICATED"):
        table.act(who, method, token="", **fields)
    others = set(table.tokens.values()) - {token}
    hashed = hashlib.sha256(token.encode()).hexdigest()
    for wrong in [*others, other_game.tokens[who], token[:-1], hashed, "\0"]:
        with fails("PERMISSION_DENIED"):
            table.act(who, method, token=wrong, **fields)
    with fails("PERMISSION_DENIED"):
        table.act(who, method, role="ROLE_SERVICE", **fields)
    assert table.events() == events

    if method == "DeleteGame":
        table.act(who, method)
        with fails("NOT_FOUND"):
            table.state()
        return
    table.act(who, method, request_id="the only one", **fields)
    after = table.events()
    assert len(after) > len(events)
    table.act(who, method, request_id="the only one", **fields)
    assert table.events() == after


def test_a_true_token_gives_no_other_role_s_powers(server):
    table = Table(server)
    for who, method, fields in [
        ("black", "Rule", {"ruling": DRAW}),
        ("white", "DeleteGame", {}),
        ("referee", "Play", {"move_number": 1, "move": "C3"}),
        ("referee", "Resign", {}),
    ]:
        with fails("PERMISSION_DENIED", "may not"):
            table.act(who, method, **fields)
    assert table.state().event_count == 3


def test_no_call_stream_export_or_log_shows_a_secret(start_server, tmp_path):
    server = start_server("--db", tmp_path / "games.db", env={"RUST_LOG": "debug"})
    table = Table(server, size=19, tournament=True, **NIGIRI)
    live = table.watch()
    next(live)
    shown = [table.act("first", "HideStones", stones=137), next(live), *table.events()]
    assert "stones: 137" not in str(shown)
    table.act("second", "GuessStones", odd=False)
    table.act("referee", "Adjourn")
    shown = [table.act("black", "SealMove", move_number=1, move="R17")]
    # Enough that a new watcher is served from the store as well as from memory.
    shown += [table.act("referee", "Rule", ruling=NOTE | {"number": it}) for it in range(1, 10)]
    while not (shown.append(next(live)) or shown[-1].game.has_sealed_move):
        pass
    shown += [table.get(), table.sgf(), *table.events(), call(server, "ListGames")]
    # The opponent learns nothing by trying the point.
    guesses = [table.act("white", "SealMove", move_number=1, move=at) for at in ("R17", "R16")]
    assert guesses[0].illegal.reason == guesses[1].illegal.reason != 0

    everything = str(shown) + server.output()
    assert "move_sealed" in everything
    assert not any(secret in everything for secret in ["R17", "[qc]", *table.tokens.values()])
    stored = b"".join(file.read_bytes() for file in Path(tmp_path).glob("games.db*"))
    for token in table.tokens.values():
        assert token.encode() not in stored
        assert bytes.fromhex(token) not in stored
        assert hashlib.sha256(token.encode()).digest() in stored
    assert table.act("referee", "Reopen").game.last_move == "R17"
    assert "B[qc]" in table.sgf()


def test_joining_spends_an_invitation_on_every_replica(start_server, database):
    one, other = (start_server("--db", database) for _ in range(2))
    table = Table(one, names=("Ann",), no_referee=True)
    assert table.tokens["referee"] == ""
    with fails("INVALID_ARGUMENT", "new_token"):
        table.act("second", "JoinGame", name="Bo", new_token="short")
    table.server, own = other, "a token that only the guest has"
    for _ in ("the request", "and its repeat"):
        table.act("second", "JoinGame", name="Bo", new_token=own)

    for table.server in (one, other, start_server("--db", database)):
        with fails("PERMISSION_DENIED"):
            table.act("second", "Resign")
        with fails("PERMISSION_DENIED"):
            table.act("second", "JoinGame", name="Bo", new_token="the host wants it back")
    with fails("FAILED_PRECONDITION", "its token stays"):
        table.act("first", "JoinGame", name="Ann", new_token="the seat is taken already")
    assert "token_hash" not in str(table.events())
    assert table.act("second", "Resign", token=own).game.result == "B+R"
    call(one, "DeleteGame", game_id=table.id)
    with fails("NOT_FOUND"):
        table.state()
