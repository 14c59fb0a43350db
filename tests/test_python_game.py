"""The Python package's single game."""

import copy
import pickle
from xml.etree import ElementTree

import pytest
from sgfmill import sgf
from tianyuan import RULE_SETS, Game, IllegalMoveError

ENDED = "(;SZ[7:5]RU[Chinese]KM[7.5]AB[da:de][ac:cc]AW[ea:ee][fc:gc][ba])"


def ko():
    return Game.from_position([".XO.", "XO.O", ".XO."])


def test_a_capture_a_ko_and_an_undo():
    game = ko()
    assert game.play("c2") == ["B2"]
    assert (game.prisoners, game.to_move, game.why_illegal("B2")) == ((1, 0), "white", "ko")
    assert "B2" not in game.legal_moves()
    assert [game.point(at) for at in game.legal_mask().nonzero()[0]] == game.legal_moves()
    with pytest.raises(IllegalMoveError, match="White B2 is illegal: it retakes the ko") as caught:
        game.play(game.action("B2"))
    assert (caught.value.reason, game.moves) == ("ko", [("black", "C2")])
    game.undo()
    assert game.board.tolist() == [[0, 1, -1, 0], [1, -1, 0, -1], [0, 1, -1, 0]]
    with pytest.raises(ValueError, match="no move to undo"):
        game.undo()


def test_two_passes_end_it():
    game = Game(3)
    game.play("pass")
    game.play(9)
    assert (game.is_over, game.legal_moves(), game.why_illegal("A1")) == (True, [], "game-over")


def test_handicap_stones_are_placed_as_the_rules_say():
    assert Game(9, "japanese", handicap=3).board.sum() == 3
    assert not Game(9, "japanese", handicap=1).board.any()
    free = Game(9, "chinese", handicap=2)
    free.play("A1")
    free.play("A2")
    assert (free.board.sum(), free.to_move) == (2, "white")
    assert Game.from_sgf(free.to_sgf()).count(dead=[]).totals == free.count(dead=[]).totals


def test_a_count_finds_the_dead_stones_or_takes_them_as_given():
    game = Game.from_sgf(ENDED)
    count = game.count()
    assert (count.result, count.winner, count.dead) == ("W+2.5", "white", ["B5"])
    assert (count.area, count.totals, count.ownership.sum()) == ((20, 15), (20, 22.5), 5)
    assert "15 area + 7.5 komi" in str(count)
    assert game.count(dead=[]).result == "W+9.5"
    assert Game.from_sgf(ENDED, rules="japanese", komi=0).count().totals == (13, 8)
    with pytest.raises(ValueError, match="no stone on A1"):
        game.count(dead=["A1"])
    with pytest.raises(TypeError, match="list of points"):
        game.count(dead="B5")


def test_boards_draw_themselves():
    for thing in (ko(), Game.from_sgf(ENDED).count()):
        assert ElementTree.fromstring(thing._repr_svg_()).tag.endswith("svg")


@pytest.mark.parametrize("rules", RULE_SETS)
def test_sgf_is_read_back_by_us_and_by_sgfmill(rules):
    game = Game(9, rules, komi=3)
    game.play("A2")
    assert sgf.Sgf_game.from_string(game.to_sgf()).get_last_node().get_move() == ("b", (1, 0))
    for again in (pickle.loads(pickle.dumps(game)), copy.deepcopy(game), game.copy()):
        assert (again.rules, again.komi, again.moves) == (rules, 3, game.moves)
        again.play("pass")
    assert len(game.moves) == 1


def test_sgf_may_be_text_or_bytes_in_any_encoding_and_be_cut_short():
    text = "(;CA[GBK]SZ[9]PB[聂卫平]PW[Ö];B[ee];W[ee])"
    for given in (text, text.encode("gb18030"), text.encode("utf-16"), bytearray(text.encode())):
        assert "PB[聂卫平]" in Game.from_sgf(given, moves=1).to_sgf()
    with pytest.raises(IllegalMoveError, match="move 2"):
        Game.from_sgf(text)
    with pytest.raises(ValueError, match="line 1"):
        Game.from_sgf("(;SZ[99])")


def test_games_compare_by_their_terms_and_their_moves():
    game = Game.from_sgf("(;SZ[5]RU[Chinese]KM[7.5]PB[Ann];B[cc]C[good])")
    own = Game(5)
    assert own != game
    own.play("C3")
    assert own == game != Game.from_sgf(game.to_sgf(), komi=6)
    assert game != Game.from_sgf(game.to_sgf(), rules="aga")
    assert game != "a game"


def test_a_file_gives_its_result_its_players_and_each_game_of_a_collection():
    text = "(;SZ[5]PB[Ann]PW[José]RE[W+R];B[cc]) (;SZ[5];B[aa];W[aa]) (;SZ[7])"
    first = Game.from_sgf(text.encode(), index=0)
    assert (first.result, first.players) == ("W+R", ("Ann", "José"))
    with pytest.warns(UserWarning, match="game 1 is left out"):
        assert Game.all_from_sgf(text) == [first, Game.from_sgf(text, index=2)]
    with pytest.raises(ValueError, match="give an index"):
        Game.from_sgf(text)
    with pytest.raises(IndexError, match="no game 3 among 3"):
        Game.from_sgf(text, index=3)
    first.play("A1")
    assert first.result is None
