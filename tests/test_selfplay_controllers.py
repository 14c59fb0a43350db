"""`tianyuan-selfplay gtp`, driven as Sabaki, gtp2ogs, kgsGtp and Lizzie drive an engine."""

import json
import re

import pytest

from gtp_client import GtpClient, GtpError
from programs import binary
from training import selfplay

# On 7×7, Black has the three left columns and White the four right ones.
BLACK, WHITE = [f"C{row}" for row in range(1, 8)], [f"D{row}" for row in range(1, 8)]
WALLS = [f"play {it}" for b, w in zip(BLACK, WHITE, strict=True) for it in (f"b {b}", f"w {w}")]
# Black sends two stones and takes one back, which brings back an earlier position.
CYCLE = ["b B1", "w A2", "b C2", "w B2", "b D1", "w F6", "b A1", "w C1"]
SUICIDE = ["b A1", "w A2", "w B2", "w C1"]


def start(*flags):
    return GtpClient(binary("tianyuan-selfplay"), "gtp", *flags)


def last_reply(*commands, flags=()):
    with start(*flags) as engine:
        return [engine.send(it) for it in ("boardsize 7", "komi 0.5", *commands)][-1]


def played(moves):
    return [f"play {move}" for move in moves]


@pytest.mark.parametrize(
    ("start_of_game", "result"),
    [
        (["set_free_handicap C1 C2 C3"], "W+10.5"),
        (played(["b C1", "b C2", "b C3"]), "W+10.5"),
        (played(["b C1", "w pass", "b C2", "w pass", "b C3"]), "W+10.5"),
        (["set_free_handicap C1 C2 C3", "play w G1"], "W+7.5"),
        (played(["b C1", "b C2", "b C3", "w G1"]), "W+7.5"),
    ],
)
def test_first_stones_are_a_handicap_unless_white_has_some_too(start_of_game, result):
    rest = played(["w D1", "b C4", "w D2", "b C5", "w D3", "b C6", "w D4", "b C7"])
    rest += played(["w D5", "w D6", "w D7"])
    assert last_reply(*start_of_game, *rest, "final_score") == result


@pytest.mark.parametrize("moves", [CYCLE, SUICIDE])
def test_a_move_that_some_rules_allow_is_refused_only_under_named_ones(moves):
    assert last_reply(*played(moves), "play b B1", "undo", "play b B1") == ""
    with pytest.raises(GtpError, match="illegal move"):
        last_reply("kgs-rules chinese", *played(moves), "play b B1")
    with pytest.raises(GtpError, match="illegal move"):
        last_reply(*played(moves), "play b B1", flags=["--rules", "chinese"])


def test_what_one_game_allowed_is_forgotten_in_the_next_and_a_ko_is_never_retaken():
    rules = last_reply(*played(SUICIDE), "play b B1", "clear_board", "kata-get-rules")
    assert json.loads(rules)["suicide"] is False
    ko = ["b A2", "w B2", "b B1", "w C1", "b G7", "w A1"]
    with pytest.raises(GtpError, match="illegal move"):
        last_reply(*played(ko), "play b B1")


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("kgs-rules chinese", "W+7.5"),
        ("kgs-rules new_zealand", "W+7.5"),
        ("kgs-rules japanese", "W+6.5"),
        ("kata-set-rules korean", "W+6.5"),
        ("kata-set-rule scoring TERRITORY", "W+6.5"),
        ('kata-set-rules {"ko": "SIMPLE", "scoring": "TERRITORY", "tax": "SEKI"}', "W+6.5"),
    ],
)
def test_the_rules_can_be_set_before_or_during_a_game(command, result):
    game = [*WALLS, "play b pass", "play w F4"]
    assert last_reply(command, "clear_board", *game, "final_score") == result
    assert last_reply(*game, command, "final_score") == result


def test_rules_that_forbid_the_last_games_moves_hold_for_the_next():
    commands = [*played(SUICIDE), "play b B1", "kgs-rules japanese", "clear_board"]
    assert "TERRITORY" in last_reply(*commands, "kata-get-rules")


def test_dead_stones_still_come_off_under_japanese_rules_as_katago_gives_them():
    rules = 'kata-set-rules {"scoring": "TERRITORY", "tax": "SEKI", "friendlyPassOk": false}'
    assert last_reply(rules, *WALLS, "play b G7", "final_status_list dead") == "G7"


@pytest.mark.parametrize("name", ["japanese", "tromp-taylor", "aga", "stone-scoring"])
def test_the_rules_that_it_gives_can_be_given_back(name):
    rules = last_reply(f"kata-set-rules {name}", "kata-get-rules")
    assert rules != last_reply("kata-get-rules")
    assert last_reply(f"kata-set-rules {rules}", "kata-get-rules") == rules


def test_a_files_rules_hold_for_its_game_unless_the_flag_names_others(tmp_path):
    (file := tmp_path / "game.sgf").write_text("(;SZ[7]RU[Japanese]AB[ca:cg]AW[da:dg][fd])")
    assert last_reply(f"loadsgf {file}", "final_score") == "W+12.5"
    assert last_reply(f"loadsgf {file}", "final_score", flags=["--rules", "aga"]) == "W+14.5"
    assert "AREA" in last_reply(f"loadsgf {file}", "clear_board", "kata-get-rules")


def test_a_position_can_be_set_whole():
    stones = [f"b {it}" for it in BLACK] + [f"w {it}" for it in WHITE]
    assert last_reply("play b G7", "set_position " + " ".join(stones), "final_score") == "W+7.5"


@pytest.mark.parametrize("stones", [12, 48])
def test_it_places_as_many_handicap_stones_as_it_is_asked_to(stones):
    assert len(set(last_reply(f"place_free_handicap {stones}").split())) == stones


def test_in_a_dispute_it_takes_the_dead_stones_off_and_then_passes():
    with start("--visits", 50) as engine:
        eyes = played(["w F2", "w F6", "w F4", "w G4", "w E4", "b A4", "b B4", "b G7"])
        for command in ["boardsize 7", "komi 0.5", *WALLS, *eyes, "play w pass", "play b pass"]:
            engine.send(command)
        assert engine.send("final_status_list dead") == "G7"
        moves = [engine.send("kgs-genmove_cleanup w") for _ in range(25)]
        assert "pass" in moves
        # Black never answers, so White may also try its luck on Black's side.
        left = {
            it: set(engine.send(f"final_status_list {it}").split())
            for it in ("dead", "alive", "seki")
        }
        assert left["dead"] <= set(moves)
        assert "G7" not in set().union(*left.values()) - set(moves)
        assert {"F7", "G6"} <= set(moves[: moves.index("pass")])


@pytest.mark.parametrize(
    "clock",
    [
        "time_settings 0 2 1",
        "kgs-time_settings byoyomi 0 2 3",
        "kgs-time_settings canadian 0 20 10",
        "kgs-time_settings absolute 100",
        "kata-time_settings fischer 10 1.5",
    ],
)
def test_a_clock_and_not_the_usual_visits_then_ends_the_search(clock):
    def visits(*commands):
        report = last_reply("boardsize 9", *commands, "kata-genmove_analyze b rootInfo true")
        return int(re.search(r"rootInfo visits (\d+)", report)[1])

    assert visits(clock, "kgs-time_settings none") <= 400 < visits(clock)


def test_it_answers_to_the_name_and_version_that_it_is_given():
    flags = ["--gtp-name", "KataGo (Tianyuan)", "--gtp-version", "1.15"]
    assert (
        selfplay("gtp", *flags, stdin="name\nversion\n").stdout
        == "= KataGo (Tianyuan)\n\n= 1.15\n\n"
    )
    assert "one line" in selfplay("gtp", "--gtp-name", "a\n\n= b", status=2).stderr
