"""Finds and runs our binaries, and the outside programs that judge them."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
TORCH_PYTHON = os.environ.get("TIANYUAN_TORCH_PYTHON", sys.executable)
PATIENCE = 60  # Seconds before something counts as hung. No test measures speed.


def binary(name):
    """The path of one of our own release binaries."""
    path = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / name
    if not path.is_file():
        pytest.fail(f"{path} is missing: run `make build`", pytrace=False)
    return path


def need(program):
    """The path of a program that pip cannot bring. Without it, the test is skipped."""
    folders = os.pathsep.join([*os.get_exec_path(), "/usr/games", "/usr/sbin"])
    return shutil.which(program, path=folders) or pytest.skip(f"{program} is not on PATH")


def environment(**variables):
    """The environment for a child, without the developer's own settings of our programs."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("TIANYUAN_") and name != "RUST_LOG"
    }
    return kept | variables


def run(*command, stdin="", status=0, env=None, cwd=None, timeout=PATIENCE):
    """Runs a command to its end and checks its exit status, unless `status` is None."""
    done = subprocess.run(
        [str(part) for part in command],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(**(env or {})),
        cwd=cwd,
        timeout=timeout,
        check=False,
    )
    assert status in (None, done.returncode), f"{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done


def tianyuan(*arguments, **options):
    """Runs the `tianyuan` binary, with the options of `run`."""
    return run(binary("tianyuan"), *arguments, **options)


def verdicts(*arguments, **options):
    """The lines that `tianyuan ARGUMENTS --json` prints, parsed."""
    lines = tianyuan(*arguments, "--json", **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def verdict(*arguments, **options):
    """The same, where there must be exactly one."""
    (only,) = verdicts(*arguments, **options)
    return only


def wait_for(probe, what, timeout=PATIENCE):
    """Calls `probe` until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (found := probe()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {what}")
        time.sleep(0.02)
    return found


class Background:
    """A long-running process whose output goes to a file. Leaving the `with` kills its group."""

    def __init__(self, command, log, env=None):
        self._log = log
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment(**(env or {})),
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def output(self):
        """The whole lines written so far."""
        return self._log.read_text(encoding="utf-8", errors="replace").rpartition("\n")[0]

    def wait_for_output(self, pattern):
        """The first match of a compiled pattern. Fails at once if the process ends without one."""

        def search():
            ended = self.process.poll() is not None
            found = pattern.search(self.output())
            assert found or not ended, f"it ended with {self.process.returncode}:\n{self.output()}"
            return found

        return wait_for(search, f"output matching {pattern.pattern}")

    def exit_status(self):
        return self.process.wait(PATIENCE)
