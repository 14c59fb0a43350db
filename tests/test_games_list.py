"""The caller's own names for games and players, and finding games by them."""

import time

import pytest

from programs import tianyuan
from refereeing import FINISHED, Table, call, fails


def details(first, second, **more):
    return {"first": {"player_id": first, "rank": "3d"}, "second": {"player_id": second}} | more


def found(server, **fields):
    """The ids, over pages of two."""
    ids, token = [], ""
    while True:
        page = call(server, "ListGames", page_size=2, page_token=token, **fields)
        ids, token = ids + [game.game_id for game in page.games], page.next_page_token
        if not token:
            return ids


def test_games_are_found_by_ids_and_labels_also_after_a_restore(start_server, database, tmp_path):
    server, cup = start_server("--db", database), {"tournament": "天元 '%_"}
    one = Table(server, details=details("a", "b", labels=cup | {"round": "1"}, external_id="g1"))
    two = Table(server, details=details("c", "a", labels=cup | {"round": "2"}))
    three = Table(server, names=["Ann"], details={"first": {"player_id": "c"}})
    three.act("second", "JoinGame", name="Di", details={"player_id": "d", "rank": "9k"})
    tianyuan("backup", tmp_path / "games.bak", "--db", database)
    for it in (server, start_server("--db", tmp_path / "games.bak")):
        assert found(it, player_id="a") == found(it, labels=cup) == [two.id, one.id]
        assert found(it, labels=cup | {"round": "1"}) == found(it, external_id="g1") == [one.id]
        assert found(it, player_id="d") == found(it, player_id="c", player="Di") == [three.id]
        assert found(it, player_id="d", labels=cup) == []
        assert call(it, "GetGame", game_id=three.id).game.details.second.rank == "9k"
        with fails("ALREADY_EXISTS", one.id):
            Table(it, details={"external_id": "g1"})
    one.act("referee", "DeleteGame")
    assert Table(server, details={"external_id": "g1"}).id != one.id


def test_whose_turn_it_is_shows_at_once_on_another_replica(start_server, database, protos):
    server, other = [start_server("--db", database) for _ in range(2)]
    table = Table(server, details=details("a", "b"), colors="COLOR_CHOICE_FIRST_IS_WHITE")
    table.tokens |= {"black": table.tokens["second"], "white": table.tokens["first"]}

    def awaited():
        players = [it for it in "ab" if found(other, player_id=it, awaiting_player=True)]
        colors = [it for it in ("BLACK", "WHITE") if found(other, awaiting_color=f"COLOR_{it}")]
        (summary,) = call(other, "ListGames").games
        return players, colors, list(summary.awaited)

    first, second = protos.SEAT_FIRST, protos.SEAT_SECOND
    assert awaited() == (["b"], ["BLACK"], [second])
    table.play(FINISHED.split()[0])
    assert awaited() == (["a"], ["WHITE"], [first])
    marking = table.play(FINISHED.split(maxsplit=1)[1]).agreement.marking
    assert awaited() == (["a", "b"], ["BLACK", "WHITE"], [first, second])
    table.act("black", "AcceptCount", marking=marking)
    assert awaited() == (["a"], ["WHITE"], [first])
    table.act("white", "Resign")
    assert awaited() == ([], [], [])
    (summary,) = call(other, "ListGames").games
    assert (summary.black, summary.winner, summary.ending) == (
        second,
        second,
        protos.ENDING_RESIGNATION,
    )


def test_games_are_listed_by_their_last_change_whether_open_or_over(start_server, database):
    server = start_server("--db", database)
    tables = [Table(server) for _ in range(5)]
    tables[3].act("black", "Resign")
    appeal = {"event_number": tables[3].state().event_count, "reason": "a slip"}
    for change in (
        lambda: tables[1].play("C3"),
        lambda: tables[4].act("black", "Resign"),
        lambda: tables[0].play("C3"),
        lambda: tables[3].act("black", "Appeal", **appeal),
        lambda: tables[2].play("C3"),
    ):
        time.sleep(0.003)
        change()
    ids = [tables[at].id for at in (1, 4, 0, 3, 2)]
    assert found(server, order="GAME_ORDER_EARLIEST_CHANGE") == ids
    assert found(server, order="GAME_ORDER_LATEST_CHANGE") == ids[::-1]
    times = {game.game_id: game.changed_unix_millis for game in call(server, "ListGames").games}
    between = {
        "changed_since_unix_millis": times[ids[1]],
        "changed_before_unix_millis": times[ids[4]],
    }
    assert found(server, order="GAME_ORDER_EARLIEST_CHANGE", **between) == ids[1:4]
    assert found(server, over=True, **between) == [ids[1], ids[3]]
    token = call(server, "ListGames", page_size=1).next_page_token
    with fails("INVALID_ARGUMENT", "page_token"):
        call(server, "ListGames", page_token=token, order="GAME_ORDER_LATEST_CHANGE")


def test_a_seats_details_cannot_be_replaced(server):
    table = Table(server, names=[], details={"first": {"player_id": "a"}})
    with fails("FAILED_PRECONDITION", "details"):
        table.act("first", "JoinGame", name="Eve", details={"player_id": "e"})
    for _ in range(2):
        state = table.act("second", "JoinGame", name="Bo", details={"player_id": "b"}).game
        assert (state.details.first.player_id, state.details.second.player_id) == ("a", "b")


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("details.external_id", {"external_id": "x" * 129}),
        ("details.first.rank", {"first": {"rank": "a\0b"}}),
        ("details.labels", {"labels": {"": "a"}}),
        ("details.labels", {"labels": {str(number): "" for number in range(17)}}),
    ],
)
def test_details_past_their_limits_are_refused(server, field, given):
    with fails("INVALID_ARGUMENT", field):
        Table(server, details=given)


def test_a_request_with_labels_that_is_sent_again_gets_its_game(server):
    labels = [(str(number), "x") for number in range(16)]
    asked = [{"labels": dict(order), "external_id": "again"} for order in (labels, labels[::-1])]
    made = [call(server, "CreateGame", details=it, request_id="r" * 16) for it in asked]
    assert made[0].game.game_id == made[1].game.game_id
