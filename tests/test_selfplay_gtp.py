"""`tianyuan-selfplay gtp` and `match`, with the built-in model."""

import json
import re
import shlex
import sys

import pytest
from sgfmill import sgf

from gtp_client import GtpClient, GtpError
from programs import binary, need, verdicts
from scraping import Scrape
from training import selfplay


@pytest.fixture
def engine():
    with GtpClient(binary("tianyuan-selfplay"), "gtp", "--visits", 16) as client:
        yield client


def gnugo(level):
    rules = ["--chinese-rules", "--positional-superko", "--capture-all-dead"]
    # Without a seed, it takes one from the clock.
    return [need("gnugo"), "--mode", "gtp", "--level", str(level), "--seed", "1", *rules]


def test_framing_follows_the_standard():
    commands = "7 protocol_version\r\n\n# a remark\n\tname # another\n8 fly\nplay b\nquit\nname\n"
    replies = "=7 2\n\n= Tianyuan\n\n?8 unknown command\n\n? syntax error\n\n= \n\n"
    assert selfplay("gtp", stdin=commands).stdout == replies


def test_every_required_command_is_known(engine):
    required = "protocol_version name version known_command list_commands quit boardsize"
    required += " clear_board komi play genmove"
    assert set(required.split()) <= set(engine.send("list_commands").split())
    assert [engine.send(f"known_command {name}") for name in ("undo", "fly")] == ["true", "false"]


@pytest.mark.parametrize(
    ("commands", "failure"),
    [
        (["boardsize 26"], "unacceptable size"),
        (["play b e5", "play w E5"], "illegal move"),
        (["play b t19"], "illegal move"),
        (["undo"], "cannot undo"),
        (["play b e5", "fixed_handicap 2"], "board not empty"),
        (["fixed_handicap 10"], "invalid number of stones"),
        (["set_free_handicap a1 a1"], "bad vertex list"),
        (["komi much"], "syntax error"),
        (["lz-analyze b 10 avoid b"], "syntax error"),
        (["loadsgf /nonexistent.sgf"], "cannot load file"),
        (["kgs-rules martian"], "unknown rules"),
        (['kata-set-rules {"hasButton": true}'], "button"),
        (['kata-set-rules {"koo": "SIMPLE"}'], "koo"),
        (["kata-set-rule ko SOMETIMES"], "not supported"),
        (["kgs-time_settings byoyomi 0 -1 3"], "syntax error"),
        (["kgs-time_settings hourglass 9"], "unknown kind of clock"),
        (["set_position b a1 w a1"], "bad vertex list"),
    ],
)
def test_failures_are_worded_as_in_the_standard(engine, commands, failure):
    for command in commands[:-1]:
        engine.send(command)
    with pytest.raises(GtpError, match=failure):
        engine.send(commands[-1])


def test_an_undo_takes_its_position_out_of_the_history(engine):
    engine.send("play b e5")
    before = engine.send("showboard")
    engine.send("play w c3")
    engine.send("undo")
    assert engine.send("showboard") == before
    engine.send("play w c3")


def test_fixed_handicaps_are_gnu_gos(engine):
    def placed(client, size, stones):
        client.send(f"boardsize {size}")
        client.send("clear_board")
        try:
            return set(client.send(f"fixed_handicap {stones}").split())
        except GtpError:
            return None

    with GtpClient(*gnugo(0)) as peer:
        for size in range(7, 20):
            for stones in range(2, 11):
                assert placed(engine, size, stones) == placed(peer, size, stones), (size, stones)


def test_it_plays_on_any_board_and_out_of_turn_and_with_no_time(engine):
    engine.send("boardsize 13")
    engine.send("time_settings 1 0 0")
    stones = engine.send("place_free_handicap 11").split()
    stones += [engine.send("genmove w"), engine.send("genmove w")]
    assert len(set(stones) - {"pass"}) == 13


def test_it_counts_a_loaded_game(engine, tmp_path):
    file = tmp_path / "game.sgf"
    file.write_text("(;SZ[7]KM[0.5]AB[da:dg]AW[ea:eg];B[];W[bd];B[];W[])")
    engine.send(f"loadsgf {file}")
    assert (engine.send("final_status_list dead"), engine.send("final_score")) == ("B4", "B+6.5")


@pytest.mark.parametrize(("komi", "result"), [(3.75, "W+3.5"), (-0.1, "B+0.5"), (1e9, "W+1000")])
def test_any_number_is_taken_as_komi(engine, komi, result):
    engine.send(f"komi {komi}")
    assert engine.send("final_score") == result


@pytest.mark.parametrize("commands", [["loadsgf {} 2"], ["loadsgf {}", "undo", "undo"]])
def test_going_back_forgets_the_stones_set_up_later(engine, tmp_path, commands):
    (tmp_path / "game.sgf").write_text("(;SZ[9];B[ee];W[cc];AB[ai];B[gg])")
    for command in commands:
        engine.send(command.format(tmp_path / "game.sgf"))
    for command in ["play w c3", "play b c4", "undo", "play b a1"]:
        assert engine.exchange(command) == "="


def test_a_file_past_the_limit_is_not_loaded(engine, tmp_path):
    with (tmp_path / "huge.sgf").open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(GtpError, match="limit of 256 MiB"):
        engine.send(f"loadsgf {file.name}")


WALLS = "(;SZ[9]KM[7.5]AB[fa:fi][ca:ci]AW[ga:gi][hc:ic][hf:if]PL[W]{})"


def test_it_passes_back_when_it_has_won(engine, tmp_path):
    (tmp_path / "game.sgf").write_text(WALLS.format(";W[]"))
    engine.send(f"loadsgf {tmp_path / 'game.sgf'}")
    assert (engine.send("genmove b"), engine.send("final_score")) == ("pass", "B+19.5")


@pytest.mark.parametrize("flags", [[], ["--no-resign"]])
def test_it_resigns_a_lost_game_unless_told_not_to(flags, tmp_path):
    # White has moves left to play. With none, it would pass instead.
    lost = "(;SZ[9]KM[0.5]AB[ba:bi][da:di][fa:fd][ae:fe]AW[hg][hc]PL[W])"
    (tmp_path / "game.sgf").write_text(lost)
    with GtpClient(binary("tianyuan-selfplay"), "gtp", *flags) as engine:
        engine.send(f"loadsgf {tmp_path / 'game.sgf'}")
        assert (engine.send("genmove w") == "resign") == (not flags)


def test_the_clock_cuts_a_long_search_short():
    with GtpClient(binary("tianyuan-selfplay"), "gtp", "--visits", 1_000_000) as engine:
        engine.send("time_settings 0 1 5")
        infos = engine.send("lz-genmove_analyze b").split()
    assert sum(int(infos[at + 1]) for at, word in enumerate(infos) if word == "visits") < 50_000


def test_an_analysis_goes_on_until_the_next_command(engine):
    engine.send("play b e5")
    print("5 lz-analyze w 1 allow w C3,D3 1", file=engine.process.stdin, flush=True)
    start, *reports = (engine.process.stdout.readline() for _ in range(4))
    info = (
        r"info move [CD]3 visits (\d+) winrate \d+ prior \d+ lcb \d+ order [01] pv [CD]3[ A-Z\d]*"
    )
    assert start == "=5\n"
    assert all(re.fullmatch(f"({info})+\n", report.replace("pass", "")) for report in reports)
    first, _, last = (sum(map(int, re.findall(info, report))) for report in reports)
    assert first < last
    engine.exchange("name")
    assert engine.process.stdout.readline() == "= Tianyuan\n"


def test_a_report_of_no_moves_does_not_end_the_response_early(engine):
    report, played = engine.send("lz-genmove_analyze b maxmoves 0").splitlines()
    assert played == f"play {report.split()[2]}"


def test_katagos_form_has_the_lead_and_the_ownership_and_can_play(engine):
    report, played = engine.send("kata-genmove_analyze b ownership true maxmoves 1").splitlines()
    info, ownership = (part.split() for part in report.split(" ownership "))
    fields = dict(zip(info[1::2], info[2::2], strict=False))
    assert played == f"play {fields['move']}"
    assert 0 < float(fields["winrate"]) < 1
    assert abs(float(fields["scoreLead"])) < 10
    assert len(ownership) == 81
    with pytest.raises(GtpError, match="illegal move"):
        engine.send(f"play w {fields['move']}")


def test_the_service_referees_a_match(start_server, tmp_path):
    server = start_server()
    flags = ["--size", 5, "--games", 4, "--rules", "japanese", "--referee", server.address]
    selfplay("match", "built-in@1", "random", *flags, "--sgf", tmp_path / "games")
    assert Scrape(server.metrics_url).total("tianyuan_rules_questions_total") == 4
    for file in (tmp_path / "games").iterdir():
        stated = sgf.Sgf_game.from_bytes(file.read_bytes()).root.get("RE")
        assert stated == verdicts("score", file)[0]["result"]
    server.process.kill()
    server.exit_status()
    assert (
        "cannot reach the referee" in selfplay("match", "random", "random", *flags, status=2).stderr
    )


BABBLER = """
import sys
games = 0
for command in sys.stdin:
    games += command.startswith("clear_board")
    if games == 3:
        break
    print("= hello\\n", flush=True)
"""


def test_nonsense_forfeits_and_a_crash_keeps_the_score_so_far():
    babbler = "gtp:" + shlex.join([sys.executable, "-c", BABBLER])
    match = selfplay("match", "random", babbler, "--threads", 1, "--json", status=2)
    assert json.loads(match.stdout)["wins"] == 2
    assert match.stderr.count('forfeits by answering "hello"') == 2
    assert "game 3" in match.stderr


def test_a_small_board_has_many_openings_and_none_is_illegal(tmp_path):
    flags = ["--size", 5, "--games", 200, "--opening-moves", 9, "--sgf", tmp_path]
    assert "forfeits" not in selfplay("match", "random", "random", *flags).stderr
    assert len({re.search(r";B\[(..)", it.read_text())[1] for it in tmp_path.iterdir()}) == 9


def test_a_file_that_is_no_model_is_refused(tmp_path):
    file = tmp_path / "model.safetensors"
    file.write_text("not a model")
    assert "not a whole safetensors file" in selfplay("gtp", "--model", file, status=2).stderr


def test_whole_games_over_gtp_against_gnu_go_pass_its_judge(tmp_path):
    ours = shlex.join([str(binary("tianyuan-selfplay")), "gtp", "--visits", "16"])
    peer = shlex.join(gnugo(0))
    flags = ["--games", 2, "--judge", peer, "--sgf", tmp_path, "--json"]
    rating = json.loads(selfplay("match", f"gtp:{ours}", f"gtp:{peer}", *flags).stdout)

    games = [sgf.Sgf_game.from_bytes(file.read_bytes()) for file in sorted(tmp_path.iterdir())]
    assert [game.get_player_name("b") for game in games] == [f"gtp:{ours}", f"gtp:{peer}"]
    won = [game.get_winner() == colour for game, colour in zip(games, "bw", strict=True)]
    assert rating["wins"] == sum(won)
    assert all(line["moves"] > 20 for line in verdicts("check", tmp_path))


def test_the_built_in_model_beats_random_play_without_searching():
    rating = json.loads(selfplay("match", "built-in@1", "random", "--games", 20, "--json").stdout)
    assert rating["wins"] >= 19
