"""A record that stops before the dame, a group's fate and a collection, through every interface."""

import grpc
import pytest
import tianyuan as package

from programs import tianyuan, verdict
from sample_games import BEFORE_DAME

MOVES = ["B E1", "W G1"]
OPENING = "(;SZ[19]KM[6.5];B[pd];W[dp];B[pp];W[dd])"
COLLECTION = "(;SZ[5];B[aa])(;SZ[7];B aa)(;SZ[9];B[aa];W[bb])"


def test_the_command_finishes_a_record_and_shows_how():
    count = verdict("score", "-", stdin=BEFORE_DAME)
    assert (count["rules"], count["finishing_moves"]) == ("japanese", MOVES)
    assert count["stated_result"] == "B+9"
    assert count["warnings"] == [
        "no rules given: using japanese, as its komi is 6.5",
        "the record says B+9",
    ]
    printed = tianyuan("score", "-", stdin=BEFORE_DAME).stdout
    assert " 1 b X b X # O @ O O\n" in printed
    assert "B E1, W G1" in printed
    assert tianyuan("score", "--svg", "-", stdin=BEFORE_DAME).stdout.count('"finishing"') == 2


@pytest.mark.parametrize(
    ("flags", "moves"),
    [
        ("--finish never", []),
        ("--dead none", []),
        ("--rules chinese", []),
        ("--dead none --finish always", MOVES),
        ("--rules chinese --finish always", MOVES),
    ],
)
def test_when_the_command_finishes(flags, moves):
    assert verdict("score", *flags.split(), "-", stdin=BEFORE_DAME)["finishing_moves"] == moves


def test_an_unfinished_game_is_called_so_before_any_figure():
    printed = tianyuan("score", "-", stdin=OPENING).stdout
    assert "unfinished" in printed.splitlines()[0]
    assert "Result:" not in printed
    assert verdict("score", "-", stdin=OPENING)["unfinished"]


def test_the_service_and_python_finish_it_alike(server):
    expected = verdict("score", "-", stdin=BEFORE_DAME)["result"]
    served = server.call("Score", game={"sgf": BEFORE_DAME})
    game = package.Game.from_sgf(BEFORE_DAME)
    for count in (served, game.count()):
        assert (count.result, list(count.finishing_moves)) == (expected, MOVES)
        assert (count.stated_result, count.unfinished) == ("B+9", False)
        assert "the record says B+9" in count.warnings
    assert not server.call(
        "Score", game={"sgf": BEFORE_DAME}, finish="FINISH_NEVER"
    ).finishing_moves
    assert not game.count(finish="never").finishing_moves
    with pytest.raises(ValueError, match="auto, always or never"):
        game.count(finish="yes")


def test_a_groups_fate_and_its_vital_point(server):
    rows = ["...OX....", "OOOOX....", "XXXXX....", "........."]
    game = {"position": {"rows": rows}}
    black, white = server.call("ListChains", game=game, life=True).chains
    fate = white.DESCRIPTOR.fields_by_name["defender_first"].enum_type.values_by_number
    assert [fate[it].name for it in (white.defender_first, white.attacker_first)] == [
        "FATE_ALIVE",
        "FATE_DEAD",
    ]
    assert (white.defence, white.attack) == ("B4", "B4")
    assert fate[black.defender_first].name == "FATE_UNKNOWN"
    assert not server.call("ListChains", game=game).chains[1].defender_first


def test_the_service_takes_a_collection_with_a_broken_game(server):
    def check(**which):
        return server.call("CheckGame", game={"sgf": COLLECTION, **which})

    first, last = check(), check(sgf_game=3)
    assert (first.terms.width, first.sgf_games, last.terms.width) == (5, 3, 9)
    assert "the file holds 3 games: this is the first" in first.warnings
    for number, words in [(2, "game 2 of 3: line 1"), (4, "4 is not from 1 to 3"), (0, "0 is not")]:
        with pytest.raises(grpc.RpcError) as refusal:
            check(sgf_game=number)
        assert words in refusal.value.details()
