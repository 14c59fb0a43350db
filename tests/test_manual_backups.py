"""The manual's ways to back up the games of a running service."""

import re

import pytest

from manual import block, changed, commands, inline, shell
from programs import need
from refereeing import Table, fails

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def assert_goes_on(table, restored):
    copy = Table.of(restored, table.id, table.tokens)
    assert copy.events() == table.events()
    assert copy.play("B2").move_count == 3


def test_sqlite(start_server):
    table = Table(server := start_server("--db", "tianyuan.db"))
    table.play("C3 D4")
    back_up, restore = commands(block("docs/operations.md", "tianyuan backup"))
    shell(back_up)
    events = table.events()
    server.process.kill()
    server.exit_status()
    shell(restore)
    table.server = start_server("--db", "tianyuan.db")
    assert (table.events(), table.play("B2").move_count) == (events, 3)


def test_postgres(start_server, postgres):
    need("pg_dump"), need("psql")
    original, empty = postgres.new_database(), postgres.new_database()
    table = Table(start_server("--db", original))
    table.play("C3 D4")
    shell(changed(inline("docs/operations.md", "pg_dump"), {"URL": original}))
    shell(changed(inline("docs/operations.md", "psql"), {"URL": empty}))
    assert_goes_on(table, start_server("--db", empty))


def test_a_restore_over_another_database_is_refused(start_server, postgres):
    need("pg_dump"), need("psql")
    original, opened = postgres.new_database(), postgres.new_database()
    Table(start_server("--db", original))
    server = start_server("--db", opened)
    shell(f"pg_dump {original} | psql {opened}")
    server.wait_for_output(re.compile("restore it into a new one"))
    with fails("UNAVAILABLE"):
        Table(server)
