"""`WatchGames`: every game's events in one stream."""

import contextlib
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from programs import tianyuan
from refereeing import FINISHED, Table, call, fails


class Feed:
    def __init__(self, server, **fields):
        self.stream = call(server, "WatchGames", **fields)
        self.cursor = next(self.stream).cursor

    def take(self, count):
        changes = []
        while len(changes) < count:
            answer = next(self.stream)
            changes, self.cursor = changes + list(answer.changes), answer.cursor
        return changes


def kinds(changes):
    return [it.event.WhichOneof("kind") or it.WhichOneof("kind") for it in changes]


def test_it_has_what_each_games_own_stream_has_and_no_secret(game_server, protos):
    feed = Feed(game_server)
    table = Table(game_server, names=(), colors="COLOR_CHOICE_NIGIRI", details={"external_id": "x"})
    secret = "a-token-of-my-own"
    table.act("first", "JoinGame", name="Ann", new_token=secret, request_id="1")
    table.tokens["first"] = secret
    table.act("second", "JoinGame", name="Bo")
    table.act("first", "HideStones", stones=7)
    table.act("second", "GuessStones", odd=True)
    table.act("referee", "Adjourn")
    table.act("second", "SealMove", move_number=1, move="C3")
    table.act("first", "Resign")
    ruling = {"number": 1, "incident": "INCIDENT_OTHER", "result": "W+2.5", "reason": "miscounted"}
    table.act("referee", "Rule", ruling=ruling)

    events = table.events()
    changes = feed.take(len(events))
    assert [it.event for it in changes] == events
    assert [it.event.ended.result for it in changes if it.event.HasField("ended")] == [
        "B+R",
        "W+2.5",
    ]
    assert not any(it.event.HasField("request") or it.event.joined.token_hash for it in changes)
    assert not any(it.event.stones_hidden.stones or it.event.move_sealed.move for it in changes)
    summary = changes[-1].summary
    assert (summary.black, summary.winner) == (protos.SEAT_SECOND, protos.SEAT_FIRST)
    assert (summary.details.external_id, summary.changed_unix_millis) == (
        "x",
        changes[-1].unix_millis,
    )


def test_it_resumes_on_another_replica_with_nothing_missed_or_doubled(start_server, database):
    playing, *others = [start_server("--db", database) for _ in range(3)]
    feed, changes = Feed(others[0]), []

    def play(_):
        table = Table(playing)
        table.play(FINISHED)
        return table

    with ThreadPoolExecutor(4) as pool:
        tables = pool.map(play, range(12))
        changes += feed.take(20)
        others[0].process.kill()
        feed = Feed(others[1], cursor=feed.cursor)
        expected = {table.id: table.events() for table in tables}
    changes += feed.take(sum(map(len, expected.values())) - len(changes))
    assert {
        game: [it.event for it in changes if it.game_id == game] for game in expected
    } == expected
    again = Feed(playing, from_start=True).take(len(changes))
    assert [(it.game_id, it.event) for it in again] == [(it.game_id, it.event) for it in changes]


def test_labels_choose_games_and_a_deletion_is_never_left_out(game_server):
    labels = {"tournament": "Autumn ' cup", "round": "1"}
    feed = Feed(game_server, labels=labels)
    Table(game_server, details={"labels": labels | {"round": "2"}}).play("C3")
    other, table = (
        Table(game_server),
        Table(game_server, details={"labels": labels | {"board": "7"}}),
    )
    table.play("C3")
    assert kinds(feed.take(4)) == ["joined", "joined", "began", "moved"]
    before = feed.cursor
    for game in (table, other):
        game.act("referee", "DeleteGame")
    for changes in (feed.take(2), Feed(game_server, cursor=before, labels=labels).take(2)):
        assert [(it.game_id, it.deleted) for it in changes] == [(table.id, True), (other.id, True)]


def test_a_cursor_outlasts_a_move_to_another_database_but_not_a_loss(
    start_server, database, tmp_path
):
    server = start_server("--db", tmp_path / "old.db")
    feed, table = Feed(server), Table(server, details={"labels": {"a": "b"}})
    feed.take(3)
    kept = feed.cursor
    Table(server).act("referee", "DeleteGame")
    table.play("A1")
    tianyuan("backup", tmp_path / "games.bak", "--db", tmp_path / "old.db")
    table.play("B1")
    while feed.take(1)[-1].event.moved.move != "B1":
        pass

    tianyuan("restore", tmp_path / "games.bak", "--db", database)
    table.server = start_server("--db", database)
    assert kinds(Feed(table.server, cursor=kept, labels={"a": "b"}).take(2)) == ["deleted", "moved"]
    for moves in ("", "C1", "D1 E1"):
        table.play(moves)
        with fails("DATA_LOSS", "before a backup was restored"):
            Feed(table.server, cursor=feed.cursor)


def test_it_says_when_it_has_caught_up(start_server):
    server = start_server()
    for _ in range(101):
        Table(server)
    stream = call(server, "WatchGames", from_start=True)
    answers = [next(stream) for _ in range(3)]
    assert [(len(it.changes), it.caught_up) for it in answers] == [
        (0, False),
        (300, False),
        (3, True),
    ]
    stream = call(server, "WatchGames", cursor=answers[-1].cursor)
    assert [next(stream).caught_up for _ in range(2)] == [False, True]


@pytest.mark.parametrize("cursor", ["x", "1", "1-2-3", "-1-0"])
def test_a_cursor_that_is_not_ours_is_refused(server, cursor):
    with fails("INVALID_ARGUMENT", "cursor"):
        Feed(server, cursor=cursor)


def test_a_server_that_stops_tells_its_feeds_to_rejoin(start_server):
    server = start_server()
    with contextlib.closing(server.channel):
        feed = Feed(server)
        server.process.send_signal(signal.SIGTERM)
        with fails("UNAVAILABLE", "stopping"):
            feed.take(1)
    assert server.exit_status() == 0
