"""A PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from programs import PATIENCE

PASSWORD = "s3cret-word"
# `subprocess` would fork to change the user, and gRPC's threads can abort a forked Python.
AS_NOBODY = ["/usr/bin/setpriv", "--reuid=nobody"] if os.geteuid() == 0 else []


def _programs():
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    return Path(found or pytest.skip("PostgreSQL's pg_ctl is not on PATH")).resolve().parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        self._programs, self._numbers, self.port = _programs(), itertools.count(), free_port()
        # It refuses to run as root, and so cannot reach pytest's own folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="tianyuan-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)

    def __enter__(self):
        flags = ["--no-sync", "--encoding=UTF8", "--auth=scram-sha-256", "--pwfile=password"]
        self._run("initdb", "-D", "data", "-U", "go", *flags)
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self):
        """As a crash does."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def new_database(self, *flags):
        name = f"games{next(self._numbers)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "go", *flags, name)
        return f"postgres://go:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def execute(self, url, sql):
        self._run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url, stdin=sql.encode())

    def _run(self, program, *arguments, stdin=None):
        done = subprocess.run(
            [*AS_NOBODY, self._programs / program, *arguments],
            input=stdin,
            cwd=self._folder,
            env={"PGPASSWORD": PASSWORD, "LC_ALL": "C"},
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode == 0, done.stderr
