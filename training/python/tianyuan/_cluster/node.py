"""The Ray actor that holds one learner or worker.

It travels to the nodes by value, so it may import nothing else of this package.
"""

import contextlib
import os
import signal
import socket
import subprocess
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import ray

_REFUSAL = "another process is training the run"
# Seconds for which a refused learner is tried again. The predecessor of a restarted one may be on
# a node that is cut off, and Ray takes a minute or more to end what runs there.
_FIRST_PATIENCE = 3
_RESTART_PATIENCE = 180
_QUICK_DEATH = 60  # Seconds.
_QUICK_DEATHS = 5  # So many in a row end the launch.
_CLOSING_TIME = 5  # Seconds. A learner ends this close to its deadline of its own accord.
_ERROR_STATUSES = (2, 126, 127)  # The binary's own, and the loader's.
_KEPT_LINES = 12


@dataclass(frozen=True)
class Job:
    """What to run, the same at every restart."""

    command: list[str]
    folder: str
    """The working folder, on the nodes that have it."""
    variables: dict[str, str] = field(repr=False)
    """They hold keys, so they are not given as Ray's `runtime_env`, which Ray logs."""
    deadline: float | None = None
    """In seconds since the epoch."""
    counts_games: bool = False
    """Whether it ends by itself, after a number of games."""


@dataclass(frozen=True)
class Ending:
    """How a job ended for good."""

    failed: bool = False
    message: str = ""


class Process:
    """Runs a job as a child process. `run` and `stop` need a thread each."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._child: subprocess.Popen[str] | None = None
        self._quick_deaths = 0
        with warnings.catch_warnings(action="ignore"):  # Ray warns of a call that it makes itself.
            self._restarted = bool(ray.get_runtime_context().was_current_actor_reconstructed)
        self._refused_since: float | None = None

    def __repr__(self) -> str:
        # Ray puts this before each line of output.
        return self._name

    def placed(self) -> None:
        """Returns once Ray has found it a node."""

    def run(self, job: Job) -> Ending:
        """Runs the job once. Raises `ChildProcessError` for Ray to call it again."""
        start = time.monotonic()
        if _seconds_left(job) <= 0:
            return Ending(message=f"the time was up before the {self._name} could start")
        try:
            status, lines = self._run_child(job)
        except OSError as error:
            cause = f"cannot run {job.command[0]}: {error.strerror}"
            return self._failure(f"{cause}. Install it on every node, or name it with --binary")

        finished = status == 0 and (job.counts_games or _seconds_left(job) < _CLOSING_TIME)
        if finished or (self._stopping.is_set() and status in (0, -signal.SIGTERM)):
            return Ending(message="".join(lines[-1:]))
        if status in _ERROR_STATUSES:
            message = _error_message(lines)
            if _REFUSAL not in message or not self._waits_for_predecessor():
                return self._failure(message)
        else:
            self._restarted, self._refused_since = True, None
            quick = time.monotonic() - start < _QUICK_DEATH
            self._quick_deaths = self._quick_deaths + 1 if quick else 0
            if self._stopping.is_set():
                return self._failure("\n".join([_describe(status), *lines]))
            if self._quick_deaths >= _QUICK_DEATHS:
                cause = f"{_describe(status)}, {_QUICK_DEATHS} times in a row"
                return self._failure("\n".join([cause, *lines]))
        print(f"{_describe(status)}, and starts again", flush=True)
        self._stopping.wait(1)
        raise ChildProcessError(_describe(status))

    def stop(self) -> None:
        """Asks the child to save and end, and starts no other."""
        with self._starting:
            self._stopping.set()
            if self._child:
                self._child.terminate()

    def _run_child(self, job: Job) -> tuple[int, list[str]]:
        """Passes on the child's output until it ends. Returns its status and its last lines."""
        command = job.command.copy()
        if job.deadline is not None:
            command += ["--minutes", f"{max(_seconds_left(job) / 60, 0.001):.4f}"]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("TIANYUAN_")}
        # A child inherits the signals that its thread blocks, and Ray's threads block some.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
        with _tied_group() as group:
            with self._starting:
                if self._stopping.is_set():
                    return 0, []
                child = self._child = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    cwd=job.folder if Path(job.folder).is_dir() else None,
                    env=inherited | job.variables,
                    encoding="utf-8",
                    errors="replace",
                    process_group=group,
                )
            node = ray.get_runtime_context().get_node_id()[:8]
            print(f"process {child.pid} on {socket.gethostname()}, node {node}", flush=True)
            lines: deque[str] = deque(maxlen=_KEPT_LINES)
            with child:
                for line in child.stdout or ():
                    lines.append(line.rstrip())
                    print(lines[-1], flush=True)
        return child.returncode, list(lines)

    def _waits_for_predecessor(self) -> bool:
        self._refused_since = self._refused_since or time.monotonic()
        patience = _RESTART_PATIENCE if self._restarted else _FIRST_PATIENCE
        return time.monotonic() - self._refused_since < patience

    def _failure(self, message: str) -> Ending:
        return Ending(True, f"{self._name} on {socket.gethostname()}: {message}")


@contextlib.contextmanager
def _tied_group() -> Iterator[int]:
    """A process group that dies with this process, even by `kill -9`.

    Its leader reads a pipe that only we hold open, and kills the group when the pipe closes.
    """
    command = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as leader:
        yield leader.pid


def _seconds_left(job: Job) -> float:
    return float("inf") if job.deadline is None else job.deadline - time.time()


def _error_message(lines: list[str]) -> str:
    """The binary's last words, without the log before them."""
    starts = [number for number, line in enumerate(lines) if line.startswith("error: ")]
    return "\n".join(lines[max(starts, default=0) :]).removeprefix("error: ")


def _describe(status: int) -> str:
    return f"it was killed by signal {-status}" if status < 0 else f"it ended with status {status}"
