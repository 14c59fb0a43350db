"""`tianyuan check`, and the reading of files that `score` shares with it."""

import os
import subprocess

import pytest
from sgfmill import sgf as sgfmill

from programs import PATIENCE, binary, tianyuan, verdict, verdicts
from resaving import copies
from sample_games import CYCLE, KO, SUICIDE, sgf

LEGAL = sgf(5, KO, "RU[Japanese]KM[6.5]")
ILLEGAL = sgf(5, [*KO, "C3", "E5"], "RU[Japanese]KM[6.5]")
BROKEN = "(;SZ[5]\n;B[aa]\n;W[bb"

both_commands = pytest.mark.parametrize("command", ["check", "score"])


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_json_of_a_legal_game(tmp_path):
    write(tmp_path, {"a.sgf": LEGAL})
    assert verdict("check", "a.sgf", cwd=tmp_path) == {
        "file": "a.sgf",
        "game": 1,
        "width": 5,
        "height": 5,
        "rules": "japanese",
        "komi": 6.5,
        "handicap": 0,
        "moves": 9,
        "stones": {"black": 5, "white": 3},
        "captured_by": {"black": 1, "white": 0},
        "illegal": None,
        "stated_result": None,
        "warnings": [],
    }


def test_an_illegal_game_counts_every_move_but_shows_the_position_before_the_fault():
    game = verdict("check", "-", stdin=ILLEGAL, status=1)
    assert game["illegal"] == {"move": 10, "point": "C3", "reason": "ko"}
    assert game["moves"] == 11
    assert game["stones"] == {"black": 5, "white": 3}
    assert game["captured_by"] == {"black": 1, "white": 0}


@pytest.mark.parametrize(
    ("record", "move", "point", "reason"),
    [
        (sgf(9, ["J9", "J9"]), 2, "J9", "occupied"),
        (sgf(5, SUICIDE), 7, "A2", "suicide"),
        (sgf(5, [*KO, "C3"]), 10, "C3", "ko"),
        (sgf(2, CYCLE), 7, "A1", "superko"),
        (sgf(5, ["G3"]), 1, "G3", "off-board"),
    ],
)
def test_each_reason(record, move, point, reason):
    illegal = verdict("check", "-", stdin=record, status=1)["illegal"]
    assert illegal == {"move": move, "point": point, "reason": reason}


@pytest.mark.parametrize(
    ("record", "flags", "reason"),
    [
        (sgf(5, SUICIDE, "RU[NZ]"), "", None),
        (sgf(5, SUICIDE, "RU[NZ]"), "--rules chinese", "suicide"),
        (sgf(5, SUICIDE, "RU[NZ]"), "--suicide=no", "suicide"),
        (sgf(5, SUICIDE), "--suicide", None),
        (sgf(5, SUICIDE), "--rules tromp-taylor", None),
        (sgf(5, SUICIDE, "RU[koPOSITIONALscoreAREAtaxNONEsui1]"), "", None),
        (sgf(5, ["E5", "A2", "E4", "B1", "A1"]), "--suicide", "suicide"),
        (sgf(2, CYCLE), "--ko simple", None),
        (sgf(2, CYCLE), "--ko situational", "superko"),
        (sgf(2, CYCLE), "--long-cycle draw", None),
        (sgf(2, CYCLE), "--rules japanese", None),
        (sgf(2, CYCLE), "--rules chinese-tournament", None),
        (sgf(5, [*KO, "A5", "E1", "C3"]), "", None),
    ],
)
def test_flags_override_the_files_rules(record, flags, reason):
    game = verdict("check", *flags.split(), "-", stdin=record, status=1 if reason else 0)
    assert (game["illegal"] or {}).get("reason") == reason


@pytest.mark.parametrize(
    ("root", "rules", "komi"),
    [
        ("", "chinese", 7.5),
        ("RU[jp]", "japanese", 6.5),
        ("RU[Korean]", "korean", 6.5),
        ("RU[bga]", "aga", 7.5),
        ("RU[nz]", "new-zealand", 7),
        ("RU[tt]", "tromp-taylor", 7.5),
        ("RU[GOE]", "ing", 8),
        ("RU[stone]", "stone", 0),
        ("RU[cn]HA[2]AB[cc][gg]", "chinese", 0),
        ("RU[jp]HA[2]AB[cc][gg]", "japanese", 0.5),
    ],
)
def test_a_default_that_stands_in_is_a_warning(root, rules, komi):
    game = verdict("check", "-", stdin=sgf(9, [], root))
    assert (game["rules"], game["komi"]) == (rules, komi)
    assert any("komi" in warning for warning in game["warnings"])
    assert any("rules" in warning for warning in game["warnings"]) == (root == "")


def test_one_colour_twice_is_a_warning_and_a_move_after_two_passes_resumes_play():
    game = verdict("check", "-", stdin="(;SZ[9]RU[cn]KM[7];B[aa];W[bb];W[cc];B[];W[];B[dd])")
    assert game["stones"] == {"black": 2, "white": 2}
    assert game["warnings"] == ["move 3: White moves twice in a row"]


def test_black_moves_in_a_row_at_the_start_are_a_handicap():
    game = verdict("check", "-", stdin="(;SZ[9]RU[cn]KM[0];B[cc];B[gg];W[ee])")
    assert (game["handicap"], game["moves"]) == (2, 3)
    assert any("handicap" in warning for warning in game["warnings"])


def test_only_the_main_line_is_judged():
    assert verdict("check", "-", stdin="(;SZ[9];B[aa](;W[bb];B[cc])(;W[aa]))")["moves"] == 3


def test_a_rectangle():
    game = verdict("check", "-", stdin="(;SZ[25:2];B[yb])")
    assert (game["width"], game["height"], game["stones"]["black"]) == (25, 2, 1)


def test_a_file_written_by_sgfmill(tmp_path):
    record = sgfmill.Sgf_game(13)
    record.get_root().set("PB", "back\\slash ];W[aa]")
    record.get_root().set("KM", 5.5)
    for color, move in [("b", (3, 3)), ("w", None), ("b", (9, 9)), ("w", (3, 3))]:
        record.extend_main_sequence().set_move(color, move)
    (tmp_path / "a.sgf").write_bytes(record.serialise())
    game = verdict("check", tmp_path / "a.sgf", status=1)
    assert (game["komi"], game["illegal"]) == (
        5.5,
        {"move": 4, "point": "D4", "reason": "occupied"},
    )


def test_any_encoding_spacing_and_letter_case(tmp_path):
    saved = copies(LEGAL)
    for name, content in saved.items():
        (tmp_path / f"{name}.sgf").write_bytes(content)
    games = verdicts("check", tmp_path)
    assert len(games) == len(saved)
    for game in games:
        assert (game["rules"], game["komi"], game["moves"]) == ("japanese", 6.5, 9), game["file"]


def test_output_for_people():
    assert tianyuan("check", "-", stdin=ILLEGAL, status=1).stdout.splitlines() == [
        "-: 5x5, japanese rules, komi 6.5",
        "   A B C D E",
        " 5 . . . . .",
        " 4 . . X O .",
        " 3 . X . X O",
        " 2 . . X O .",
        " 1 X . . . .",
        "Captured: 1 by Black, 0 by White",
        "-: move 10 (White C3) is illegal: it retakes the ko at once",
    ]
    assert "legal, 9 moves" in tianyuan("check", "-", stdin=LEGAL).stdout
    assert "warning: no komi given" in tianyuan("check", "-", stdin=sgf(5, KO)).stdout


@both_commands
@pytest.mark.parametrize(
    ("records", "status"),
    [
        ([LEGAL, LEGAL], 0),
        ([ILLEGAL, LEGAL], 1),
        ([BROKEN, LEGAL], 2),
        ([BROKEN, ILLEGAL], 2),
        ([ILLEGAL, BROKEN, LEGAL], 2),
    ],
)
def test_the_worst_file_sets_the_exit_status_and_stops_nothing(command, records, status, tmp_path):
    files = {f"{number}.sgf": record for number, record in enumerate(records)}
    write(tmp_path, files)
    games = verdicts(command, *files, status=status, cwd=tmp_path)
    assert [game["file"] for game in games] == list(files)
    assert ["error" in game for game in games] == [record == BROKEN for record in records]


@both_commands
def test_an_error_names_its_file_and_line(command, tmp_path):
    write(tmp_path, {"broken.sgf": BROKEN, "good.sgf": LEGAL})
    paths = ["broken.sgf", "absent.sgf", "good.sgf"]
    broken, absent, _ = verdicts(command, *paths, status=2, cwd=tmp_path)
    assert broken.keys() == absent.keys() == {"file", "error"}
    assert broken["error"].startswith("line 3: ")

    done = tianyuan(command, *paths, status=2, cwd=tmp_path)
    assert "broken.sgf: line 3: " in done.stderr
    assert "absent.sgf: " in done.stderr
    assert done.stdout.startswith("good.sgf: ")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not a record",
        "(;SZ[9];B[aa]",
        "(;SZ[9];B[aa]));W[bb])",
        "(;SZ[nine])",
        "(;SZ[9]KM[6.3])",
        "(;SZ[9];B[a])",
        "(;SZ[9]AB[zz])",
        "(;GM[2]SZ[8])",
    ],
)
def test_what_is_broken_is_refused(text):
    assert verdict("check", "-", stdin=text, status=2)["error"].startswith("line 1: ")


def test_a_folder_is_searched_in_order_of_name(tmp_path):
    names = ["a.SGF", "b/deep/棋 谱.sgf", "c.sgf"]
    write(tmp_path, dict.fromkeys(reversed(names), LEGAL) | {"notes.txt": "", "._c.sgf": "\0"})
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    found = [game["file"] for game in verdicts("check", tmp_path)]
    assert found == [str(tmp_path / name) for name in names]


def test_a_folder_without_records_is_an_error(tmp_path):
    assert ".sgf" in verdict("check", tmp_path, status=2)["error"]


def test_files_of_any_name_and_standard_input_mix(tmp_path):
    write(tmp_path, {"game.txt": LEGAL})
    games = verdicts("check", "game.txt", "-", stdin=LEGAL, cwd=tmp_path)
    assert [game["file"] for game in games] == ["game.txt", "-"]


def test_one_bad_game_does_not_stop_its_collection():
    games = verdicts("check", "-", stdin=f"{LEGAL}\n(;SZ[99])\n{ILLEGAL}", status=2)
    assert [game["game"] for game in games] == [1, 2, 3]
    assert games[1]["error"].startswith("line 2: ")
    assert games[2]["illegal"]["reason"] == "ko"


def test_the_file_limit(tmp_path):
    write(tmp_path, {"huge.sgf": LEGAL, "small.sgf": LEGAL})
    os.truncate(tmp_path / "huge.sgf", 257 << 20)
    huge, small = verdicts("check", tmp_path, status=2)
    assert "file limit of 256 MiB" in huge["error"]
    assert small["moves"] == 9


def test_the_move_limit():
    assert verdict("check", "-", stdin=sgf(9, ["pass"] * 20_000))["moves"] == 20_000
    refused = verdict("check", "-", stdin=sgf(9, ["pass"] * 20_001), status=2)
    assert "move limit of 20000" in refused["error"]


def test_nesting_as_deep_as_the_moves_go():
    record = "(;SZ[9]" + "(;B[](;W[]" * 10_000 + ")" * 20_001
    assert verdict("check", "-", stdin=record)["moves"] == 20_000


@pytest.mark.parametrize("size", ["1", "26", "9:26"])
def test_the_board_limit(size):
    refused = verdict("check", "-", stdin=f"(;SZ[{size}])", status=2)
    assert "board limit of 2 to 25" in refused["error"]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--svg"]])
def test_a_closed_pipe_ends_it_in_silence(flags, tmp_path):
    write(tmp_path, {"many.sgf": LEGAL * 2000})
    command = [binary("tianyuan"), "check", tmp_path, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.wait(PATIENCE) == 2
        assert process.stderr.read() == b""
