"""What a release has promised: its protos and flags keep working, and its stored data opens.

The files in `released` were written by the first release. Add to them, and never change one.
"""

import contextlib
import json
import re
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest
from google.protobuf import json_format
from tianyuan.runs import Run

from programs import ROOT, binary, run
from refereeing import Table, call
from training import models, selfplay, serving_engine, stored_games, train_serially

RELEASED = Path(__file__).parent / "released"
FORMAT_1 = RELEASED / "format-1"


def breaks(folder):
    buf = Path(sys.executable).with_name("buf")
    against = RELEASED / "protos.binpb"
    return run(buf, "breaking", "--against", against, cwd=folder, status=None)


def test_the_protos_break_no_client():
    done = breaks(ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_renamed_field_would_be_noticed(tmp_path):
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    file = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "tianyuan/v1/game.proto"
    file.write_text(file.read_text().replace(" packed_moves =", " numbers ="))
    assert "packed_moves" in breaks(tmp_path).stdout


def test_every_flag_and_variable_is_still_there():
    for command, names in json.loads((RELEASED / "flags.json").read_text()).items():
        program, subcommand = command.split()
        usage = run(binary(program), subcommand, "--help").stdout
        present = re.findall(r"^ +(?:-\w, )?(--[a-z-]+)|\b(TIANYUAN_\w+)=", usage, re.MULTILINE)
        assert set(names) - {flag or variable for flag, variable in present} == set(), command


@pytest.fixture(params=["sqlite", "postgres"])
def stored_database(request, tmp_path):
    if request.param == "sqlite":
        return shutil.copy(FORMAT_1 / "games.db", tmp_path)
    postgres = request.getfixturevalue("postgres")
    url = postgres.new_database()
    postgres.execute(url, (FORMAT_1 / "games.sql").read_text())
    return url


def test_a_game_database_of_format_1_opens_whole_and_its_games_go_on(
    start_server, stored_database, protos
):
    server = start_server("--db", stored_database)
    tables = {}
    for name, game in json.loads((FORMAT_1 / "games.json").read_text()).items():
        table = tables[name] = Table.of(server, game["id"], game["tokens"])
        events = [json_format.ParseDict(event, protos.GameEvent()) for event in game["events"]]
        assert table.events() == events, name
        assert (list(table.get().moves), table.state().result) == (game["moves"], game["result"])

    def listed():
        return {game.game_id: game for game in call(server, "ListGames").games}

    for name, table in tables.items():
        state, summary = table.state(), listed()[table.id]
        assert state.players[summary.black - 1].color == protos.COLOR_BLACK, name
        assert (summary.result, summary.ending) == (state.result, state.ending), name
        assert table.sgf().count(";B[") + table.sgf().count(";W[") == state.move_count, name
    assert listed()[tables["in a cycle"].id].awaited == [protos.SEAT_FIRST]
    fed, count = [], sum(table.state().event_count for table in tables.values())
    for answer in call(server, "WatchGames", from_start=True):
        if len(fed := fed + list(answer.changes)) >= count:
            break
    for table in tables.values():
        assert [it.event for it in fed if it.game_id == table.id] == table.events()
    assert tables["adjourned"].act("referee", "Reopen").game.last_move == "E5"
    assert tables["in a cycle"].play("E5").move_count == 29


def test_lists_and_the_feed_are_whole_while_older_games_are_indexed(start_server, tmp_path):
    database, copies = shutil.copy(FORMAT_1 / "games.db", tmp_path), 3000
    model = int(json.loads((FORMAT_1 / "games.json").read_text())["in a cycle"]["id"], 16)
    with contextlib.closing(sqlite3.connect(database)) as store, store:
        for copy in range(1, copies + 1):
            store.execute(
                """INSERT INTO games SELECT ?1, ?1 * 1000, settings, tokens, origin, created_at,
                   first_name, second_name, result, wake, ended_at FROM games WHERE id = ?2""",
                (copy, model),
            )
            store.execute(
                "INSERT INTO events SELECT ?1 * 1000 + number, ?1, number, event FROM events"
                " WHERE game = ?2",
                (copy, model),
            )
        store.execute("UPDATE service SET serial = ?", ((copies + 1) * 1000,))
    server = start_server("--db", database)
    # They are indexed in the order of their ids, so the newest copies and the originals come last.
    assert all(game.black for game in call(server, "ListGames", page_size=5).games)
    fed = (it for answer in call(server, "WatchGames", from_start=True) for it in answer.changes)
    assert next(it.summary for it in fed if it.HasField("summary")).black
    waiting = call(server, "ListGames", awaiting_color="COLOR_BLACK", page_size=1000).games
    assert [int(game.game_id, 16) for game in waiting] == list(range(copies, copies - 1000, -1))


def test_a_backup_of_format_1_stays_of_that_format(start_server, stored_database, tmp_path):
    copies = [tmp_path / name for name in ("first.bak", "second.bak")]
    for copy in copies:
        run(binary("tianyuan"), "backup", copy, "--db", stored_database)
        with contextlib.closing(sqlite3.connect(copy)) as store:
            assert store.execute("SELECT version FROM _sqlx_migrations").fetchall() == [(1,)]
    run(binary("tianyuan"), "restore", copies[0], "--db", tmp_path / "new.db")
    server = start_server("--db", tmp_path / "new.db")
    for game in json.loads((FORMAT_1 / "games.json").read_text()).values():
        assert Table.of(server, game["id"], game["tokens"]).state().result == game["result"]


def test_a_run_of_format_1_is_read_and_resumed(protos, tmp_path):
    folder = shutil.copytree(FORMAT_1 / "run", tmp_path / "run")
    expected = json.loads((FORMAT_1 / "run.json").read_text())
    assert [game.actions.tolist() for game in Run(folder).games()] == expected["games"]
    selfplay("export", "--run", folder, "--sgf", tmp_path / "sgf")
    assert len(list((tmp_path / "sgf").iterdir())) == len(expected["games"])

    log = train_serially(folder, "--games", 20, settings=None).stderr
    assert f"resuming games={len(expected['games'])} steps={expected['steps']}" in log
    assert "WARN" not in log
    assert len(stored_games(protos, folder)) >= len(expected["games"]) + 20
    assert int(models(folder)[-1].stem) > expected["steps"]


def test_a_model_of_format_1_gives_the_same_answer(protos, tmp_path):
    expected = json.loads((FORMAT_1 / "model.json").read_text())
    flags = ["--model", FORMAT_1 / "model.safetensors", "--inference", "tch"]
    with serving_engine(protos, tmp_path / "log", *flags) as engine:
        analysis = engine.call("Analyze", game=expected["game"], visits=1).analysis
    answer = [analysis.win_rate, analysis.lead, analysis.moves[0].prior, *analysis.ownership]
    assert analysis.moves[0].move == expected["move"]
    assert answer == pytest.approx(expected["answer"], abs=2e-3)
