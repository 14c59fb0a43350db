"""`tianyuan score`, and the pictures of `--svg`."""

from xml.etree import ElementTree

import pytest

from programs import tianyuan, verdict
from sample_games import CYCLE, KO, finished, sgf

SVG = "{http://www.w3.org/2000/svg}"
# Black's and White's one-eyed groups share the liberty at D1, and neither can fill it.
SEKI = "(;SZ[7:2]KM[0]AB[aa:ca][bb:cb]AW[da:ga][eb:fb])"


def score(record, *flags, status=0):
    return verdict("score", *flags, "-", stdin=record, status=status)


def test_json_of_a_count():
    expected = {
        "file": "-",
        "game": 1,
        "result": "W+2.5",
        "dead": ["A3"],
        "territory": {"black": 4, "white": 3},
        "area": {"black": 15, "white": 10},
        "prisoners": {"black": 1, "white": 0},
        "rules": "chinese",
        "komi": 7.5,
        "compensation": 0,
        "settled": True,
        "unsettled": [],
        "warnings": [],
        "owner": ["BBBWW"] * 5,
    }
    count = score(finished("RU[Chinese]KM[7.5]"))
    assert {key: count[key] for key in expected} == expected
    assert count["total"] == {"black": 15, "white": 17.5}
    assert {"color": "white", "stones": ["A3"], "status": "dead", "confidence": 1} in count[
        "chains"
    ]


@pytest.mark.parametrize(
    ("root", "flags", "result"),
    [
        ("", "--rules chinese", "W+2.5"),
        ("", "--rules chinese-tournament", "W+2.5"),
        ("", "--rules japanese", "W+4.5"),
        ("", "--rules korean", "W+4.5"),
        ("", "--rules aga", "W+2.5"),
        ("", "--rules new-zealand", "W+2"),
        ("", "--rules tromp-taylor", "W+5.5"),
        ("", "--rules ing", "W+3"),
        ("", "--rules stone", "B+5"),
        ("KM[0.5]RU[Japanese]", "", "B+1.5"),
        ("KM[0.5]RU[Japanese]", "--rules chinese", "B+4.5"),
        ("KM[0.5]RU[Japanese]", "--counting area", "B+4.5"),
        ("KM[0.5]", "--counting territory", "B+1.5"),
        ("KM[0.5]", "--remove-dead=no", "B+1.5"),
        ("KM[0.5]", "--komi 0", "B+5"),
        ("KM[0.5]", "--komi -2.5", "B+7.5"),
        ("KM[5]", "", "0"),
        ("KM[375]RU[Chinese]", "", "W+2.5"),
        ("KM[650]RU[Japanese]", "", "W+4.5"),
        ("KM[0]HA[3]", "", "B+2"),
        ("KM[0]HA[3]", "--rules aga", "B+3"),
        ("KM[0]HA[3]", "--compensation all-but-one", "B+3"),
        ("KM[0]HA[3]", "--compensation none", "B+5"),
    ],
)
def test_result_under_each_preset_and_option(root, flags, result):
    assert score(finished(root), *flags.split())["result"] == result


@pytest.mark.parametrize("flag", ["--rules=ing", "--black-wins-ties"])
def test_black_wins_a_tie(flag):
    assert score(finished("KM[5]"), flag)["result"].startswith("B+")


def test_group_tax():
    assert score(finished(), "--group-tax")["group_tax"] == {"black": 2, "white": 2}


def test_pass_stones_make_territory_agree_with_area():
    moves = ["C1", "D1", "C2", "D2", "C3", "D3", "C4", "D4", "C5", "D5", "A3", "pass", "pass"]
    record, flags = sgf(5, moves, "RU[AGA]KM[0.5]"), ["--dead", "none", "--counting"]
    assert score(record, *flags, "area")["result"] == "B+4.5"
    assert score(record, *flags, "territory")["result"] == "B+4.5"
    assert score(record, *flags, "territory", "--pass-stones=no")["result"] == "B+3.5"


def test_an_eye_in_seki_is_area_but_not_territory():
    flags = ["--dead", "none", "--rules"]
    japanese = score(SEKI, *flags, "japanese")
    assert japanese["territory"] == {"black": 0, "white": 0}
    assert {chain["status"] for chain in japanese["chains"]} == {"seki"}
    counted = score(SEKI, *flags, "japanese", "--territory-in-seki")
    assert counted["territory"] == {"black": 1, "white": 1}
    assert score(SEKI, *flags, "chinese")["owner"] == ["BBBWWWW", "BBB.WWW"]


@pytest.mark.parametrize(("rules", "result"), [("japanese", "Void"), ("chinese-tournament", "0")])
def test_a_game_that_stops_in_a_long_cycle(rules, result):
    assert score(sgf(2, CYCLE), "--rules", rules)["result"] == result


@pytest.mark.parametrize(
    ("marks", "flags", "dead"),
    [
        ("", [], {"A3"}),
        ("", ["--dead", "none"], set()),
        ("", ["--dead", "a3"], {"A3"}),
        ("", ["--dead", "A3 D1"], {"A3", "D1", "D2", "D3", "D4", "D5", "E2", "E4"}),
        ("TB[aa][ac][bc][ae]", [], {"A3"}),
        ("TB[aa][ae]", [], set()),
        ("TB[aa][ae]", ["--dead", "auto"], {"A3"}),
        ("TB[aa][ac][bc][ae]", ["--dead", "none"], set()),
    ],
)
def test_dead_stones_come_from_the_flag_then_the_file_then_the_estimate(marks, flags, dead):
    assert set(score(finished(marks), *flags)["dead"]) == dead


@pytest.mark.parametrize("point", ["B3", "T19"])
def test_only_a_stone_can_be_dead(point):
    assert point in score(finished(), "--dead", point, status=2)["error"]


def test_an_unfinished_game_gets_a_result_but_is_not_settled():
    count = score(sgf(9, ["C3", "G7", "C7", "G3"]))
    assert count["result"]
    assert count["settled"] is False
    assert "E5" in count["unsettled"]
    assert "Not settled" in tianyuan("score", "-", stdin=sgf(9, ["C3", "G7"])).stdout


def test_a_game_with_an_illegal_move_is_not_counted():
    refused = score(sgf(5, [*KO, "C3"]), status=1)
    assert refused["illegal"]["reason"] == "ko"
    assert "result" not in refused


def test_output_for_people():
    assert tianyuan("score", "-", stdin=finished("RU[Chinese]KM[7.5]")).stdout.splitlines() == [
        "-: 5x5, chinese rules, komi 7.5",
        "   A B C D E",
        " 5 b X X O w",
        " 4 X X X O O",
        " 3 o b X O w",
        " 2 X X X O O",
        " 1 b X X O w",
        "Dead: A3",
        "Black: 15 area = 15",
        "White: 10 area + 7.5 komi = 17.5",
        "In stones: 15 − 3¾ − 12½: White by 1¼",
        "Result: W+2.5",
    ]


def test_185_wins_by_three_quarters_of_a_stone():
    record = "(;SZ[19]RU[Chinese]KM[7.5]AB[ia:is][ja:jn]AW[jo:js][ka:ks])"
    count = score(record, "--dead", "none")
    assert (count["result"], count["sum_in_stones"]) == ("B+1.5", "185 − 3¾ − 180½: Black by ¾")


def marks(picture):
    """How many living stones, dead stones and points of territory a picture shows."""
    root = ElementTree.fromstring(picture)
    assert root.tag == f"{SVG}svg"
    classes = [element.get("class") for element in root.iter()]
    return tuple(classes.count(name) for name in ["stone", "dead", "territory"])


def test_svg_on_standard_output():
    assert marks(tianyuan("check", "-", "--svg", stdin=finished()).stdout) == (19, 0, 0)
    picture = tianyuan("score", "--svg", "-", stdin=finished()).stdout
    assert marks(picture) == (18, 1, 7)
    assert "W+2.5" in picture


def test_svg_into_a_file_for_each_game(tmp_path):
    records = finished() + sgf(5, KO)
    done = tianyuan("check", "--json", "--svg", tmp_path / "out.svg", "-", stdin=records)
    assert len(done.stdout.splitlines()) == 2
    pictures = {file.name: marks(file.read_bytes()) for file in tmp_path.iterdir()}
    assert pictures == {"out.svg": (19, 0, 0), "out-2.svg": (8, 0, 0)}


def test_svg_never_overwrites_the_record_named_after_it(tmp_path):
    record = tmp_path / "game.sgf"
    record.write_text(finished())
    assert marks(tianyuan("score", "--svg", record).stdout) == (18, 1, 7)
    assert record.read_text() == finished()


def test_svg_into_a_missing_folder_is_an_error(tmp_path):
    picture = tmp_path / "absent" / "out.svg"
    done = tianyuan("score", "--svg", picture, "-", stdin=finished(), status=2)
    assert f"cannot write {picture}" in done.stderr


def test_the_handicap_can_be_overridden():
    count = score(finished("RU[Chinese]KM[0]"), "--handicap", 3)
    assert (count["compensation"], count["result"]) == (3, "B+2")


def test_a_record_that_states_another_count_gets_a_warning():
    assert score(finished("RU[Chinese]KM[7.5]RE[B+1.5]"))["warnings"] == ["the record says B+1.5"]
    assert score(finished("RU[Chinese]KM[7.5]RE[W+2.5]"))["warnings"] == []
