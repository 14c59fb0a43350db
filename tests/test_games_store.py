"""A store that is damaged, deleted, restored or oddly set up."""

import contextlib
import os
import re
import shutil
import sqlite3

import pytest

from postgres import PASSWORD, free_port
from programs import Background, need, tianyuan, wait_for
from refereeing import Table, call, fails
from scraping import Scrape
from serving import FLAGS

PAGE_BYTES = 4096


def execute(request, database, sql):
    if database.startswith("postgres"):
        return request.getfixturevalue("postgres").execute(database, sql)
    with contextlib.closing(sqlite3.connect(database.removeprefix("sqlite://"))) as store:
        return store.executescript(sql)


def kill(server):
    server.process.kill()
    server.exit_status()


def open_games(server):
    return Scrape(server.metrics_url).total("tianyuan_games_open")


def listed(server, **filters):
    return {
        game.game_id: game for game in call(server, "ListGames", page_size=1000, **filters).games
    }


def test_a_game_that_cannot_be_played_back_is_set_aside(request, start_server, database, tmp_path):
    server = start_server("--db", database)
    by_referee, by_operator, whole = Table(server), Table(server), Table(server)
    kill(server)
    ids = ",".join(str(int(table.id, 16)) for table in (by_referee, by_operator))
    execute(
        request, database, f"UPDATE events SET number = -3 WHERE number = 1 AND game IN ({ids})"
    )
    refused = tianyuan("backup", tmp_path / "copy", "--db", database, status=2)
    assert re.search(f"game ({by_referee.id}|{by_operator.id}) is damaged", refused.stderr)
    assert not list(tmp_path.glob("copy*"))

    server = by_referee.server = by_operator.server = whole.server = start_server("--db", database)
    for table in (by_referee, by_operator):
        with fails("DATA_LOSS", table.id):
            table.act("black", "DeleteGame")
        assert table.id in server.output()
        assert listed(server)[table.id].damaged
    assert (list(listed(server, over=False)), open_games(server)) == ([whole.id], 1)
    by_referee.act("referee", "DeleteGame")
    call(server, "DeleteGame", game_id=by_operator.id)
    assert (list(listed(server)), whole.play("C3").move_count, open_games(server)) == (
        [whole.id],
        1,
        1,
    )
    tianyuan("backup", tmp_path / "copy", "--db", database)


@pytest.mark.parametrize("table_name", ["events", "games"])
def test_a_damaged_page_stops_no_other_games_clock(start_server, tmp_path, table_name):
    file = tmp_path / "games.db"
    server = start_server("--db", file)
    names = ("A" * 60, "B" * 60)
    tables = [Table(server, names) for _ in range(120)]
    kill(server)
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as store:
        # Every game is due, as if its clock had run out.
        store.execute("UPDATE games SET wake = 0")
        (root,) = store.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", [table_name]
        ).fetchone()
    with file.open("r+b") as raw:
        # The first cell of an interior page begins with the number of its leftmost leaf.
        raw.seek((root - 1) * PAGE_BYTES)
        page = raw.read(PAGE_BYTES)
        cell = int.from_bytes(page[12:14])
        raw.seek((int.from_bytes(page[cell : cell + 4]) - 1) * PAGE_BYTES)
        raw.write(b"\xff" * PAGE_BYTES)

    server = start_server("--db", file)
    timed = Table(server, time={"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 2})
    timed.play("C3")
    assert wait_for(lambda: listed(server, over=True), "the loss on time")[timed.id].result == "B+T"
    damaged = {it["game"] for it in server.logs() if "set aside" in it["message"]}
    assert tables[0].id in damaged
    assert len(tables) - len(damaged) == open_games(server) == len(listed(server, over=False)) > 80
    for table in tables:
        table.server = server
        with fails("DATA_LOSS", table.id) if table.id in damaged else contextlib.nullcontext():
            table.play("C3")
    call(server, "DeleteGame", game_id=tables[0].id)
    with fails("NOT_FOUND"):
        tables[0].state()
    assert "the game store is away" not in server.output()

    # A copy of the games that are whole is the repair.
    kill(server)
    copy = tmp_path / "copy"
    assert "fails its check" in tianyuan("backup", copy, "--db", file, status=2).stderr
    assert "fails its check" in tianyuan("restore", file, "--db", copy, status=2).stderr
    salvaged = tianyuan("backup", copy, "--db", file, "--skip-damaged")
    assert salvaged.stderr.count("left out") == len(damaged) - 1
    tianyuan("restore", copy, "--db", file)
    assert len(listed(start_server("--db", file))) == len(tables) + 1 - len(damaged)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_backup_that_is_restored_after_a_crash_is_whole(start_server, tmp_path, by_hand):
    file, backup = tmp_path / "games.db", tmp_path / "games.bak"
    server = start_server("--db", file)
    table = Table(server)
    table.play("C3 D4")
    if by_hand:
        with contextlib.closing(sqlite3.connect(file)) as store:
            store.execute("VACUUM INTO ?", [str(backup)])
    else:
        tianyuan("backup", backup, "--db", file)
        assert "exists already" in tianyuan("backup", backup, "--db", file, status=2).stderr
        assert "in use" in tianyuan("restore", backup, "--db", file, status=2).stderr
    later = [Table(server) for _ in range(50)]
    kill(server)

    if by_hand:
        shutil.copy(backup, file)
    else:
        old = tianyuan("restore", backup, "--db", file).stdout.split()[-1]
        assert len(listed(start_server("--db", old))) == 1 + len(later)
    table.server = start_server("--db", file)
    assert (list(listed(table.server)), table.play("B2").move_count) == ([table.id], 3)
    with contextlib.closing(sqlite3.connect(file)) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_games_move_between_the_databases_by_a_backup(start_server, database, postgres, tmp_path):
    table = Table(start_server("--db", database), names=("Ann", "安"))
    table.play("C3 D4")
    backup = tmp_path / "games.bak"
    tianyuan("backup", backup, "--db", database)
    for target in (tmp_path / "new.db", used := postgres.new_database()):
        tianyuan("restore", backup, "--db", target)
        copy = Table.of(start_server("--db", target), table.id, table.tokens)
        assert (copy.events(), copy.play("B2").move_count) == (table.events(), 3)
    assert "has games already" in tianyuan("restore", backup, "--db", used, status=2).stderr
    assert copy.play("D2").move_count == 4


@pytest.mark.parametrize("content", [b"", b"Not a database. " * 100, "cut short"])
def test_a_file_that_is_no_whole_backup_replaces_nothing(start_server, tmp_path, content):
    file, backup = tmp_path / "games.db", tmp_path / "games.bak"
    table = Table(server := start_server("--db", file))
    tianyuan("backup", backup, "--db", file)
    kill(server)
    backup.write_bytes(backup.read_bytes()[:-PAGE_BYTES] if content == "cut short" else content)
    assert "games.bak" in tianyuan("restore", backup, "--db", file, status=2).stderr
    assert list(listed(start_server("--db", file))) == [table.id]


@pytest.mark.parametrize("suffix", ["", "-wal"])
def test_a_file_that_is_deleted_while_it_is_served_is_named_and_saved(
    start_server, tmp_path, suffix
):
    file = tmp_path / "games.db"
    table = Table(server := start_server("--db", file))
    table.play("C3")
    (tmp_path / f"games.db{suffix}").unlink()
    with fails("UNAVAILABLE"):
        table.act("white", "Play", move_number=2, move="D4")
    saved = server.wait_for_output(re.compile(rf"games.db{suffix} was deleted.* saved in (\S+),"))[
        1
    ]
    tianyuan("health", server.address, "--service", "tianyuan.v1.GameService", status=2)
    kill(server)
    tianyuan("restore", saved, "--db", file)
    table.server = start_server("--db", file)
    assert table.get().moves == ["B C3"]


def test_a_postgres_that_cannot_hold_every_name_is_refused(start_server, postgres):
    latin, plain = (
        postgres.new_database("-T", "template0", "-E", it) for it in ("LATIN1", "SQL_ASCII")
    )
    assert "its encoding is LATIN1" in tianyuan("serve", *FLAGS, "--db", latin, status=2).stderr
    server = start_server("--db", plain)
    assert "SQL_ASCII" in server.output()
    assert listed(server, player="安") == {}
    table = Table(server, ("安", "Bo"))
    assert listed(server, player="安")[table.id].first_name == "安"


def test_a_postgres_without_tls_is_not_used_when_tls_is_asked_for(start_server, postgres):
    server = start_server("--db", postgres.new_database() + "?sslmode=verify-full")
    with fails("UNAVAILABLE"):
        Table(server)
    assert "TLS" in server.output()
    misspelt = {"PGSSLMODE": "requir"}
    flags = [*FLAGS, "--db", postgres.new_database()]
    assert "PGSSLMODE" in tianyuan("serve", *flags, env=misspelt, status=2).stderr


def test_pgbouncer_works_with_its_defaults(start_server, postgres, tmp_path):
    url, port = postgres.new_database(), free_port()
    (users := tmp_path / "users").write_text(f'"go" "{PASSWORD}"\n')
    (settings := tmp_path / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n"
        f"unix_socket_dir =\nauth_file = {users}\n"
    )
    as_user = ["--user", "nobody"] if os.geteuid() == 0 else []
    with Background([need("pgbouncer"), *as_user, settings], tmp_path / "pool.log") as pool:
        pool.wait_for_output(re.compile("process up"))
        pooled = url.replace(f":{postgres.port}/", f":{port}/")
        table = Table(start_server("--db", pooled))
        table.play("C3")
        table.server = start_server("--db", pooled)
        assert (table.play("D4").move_count, list(listed(table.server))) == (2, [table.id])
