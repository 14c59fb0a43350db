"""Runs learners and workers, and checks a run's games against what its workers say they stored."""

import contextlib
import itertools
import json
import re
import signal
from collections import Counter
from pathlib import PurePosixPath

from programs import Background, binary, need, wait_for
from scraping import Scrape
from training import TINY, stored_games

REUSE = 1.5
# A restarted game may repeat the one before, and `audit` would take that for a game stored twice.
SETTINGS = (
    f"{TINY},learner.reuse={REUSE},selfplay.restart_share=0,"
    "save.checkpoint_seconds=0.3,save.exchange_seconds=0.2"
)
REFUSAL = "another process is training the run"


def events(output, message):
    """The fields of each JSON log line that has this message. Ray may have put a name before it."""
    lines = (json.loads(found) for found in re.findall(r'\{".*\}$', output, re.MULTILINE))
    fields = (line.get("fields", line) for line in lines)
    return [event for event in fields if event.get("message") == message]


class Member(Background):
    """A learner or a worker."""

    def __init__(self, role, command, log, env):
        super().__init__(command, log, env)
        self._greeting = {"learner": "training", "worker": "playing"}[role]

    def events(self, message):
        return events(self.output(), message)

    def wait_until(self, probe, what):
        """As `wait_for`, but fails at once if the process has ended."""

        def look():
            ended = self.process.poll() is not None
            found = probe()
            assert found or not ended, f"it ended with {self.process.returncode}:\n{self.output()}"
            return found

        return wait_for(look, what)

    def metrics_url(self):
        """Waits until it is at work."""
        return self.wait_until(lambda: self.events(self._greeting), self._greeting)[0]["metrics"]

    def metric(self, name):
        return Scrape(self.metrics_url()).total(f"tianyuan_{name}")

    def wait_for_more(self, name, than=None):
        """Waits until a metric is above a value, by default its present one."""
        than = self.metric(name) if than is None else than
        self.wait_until(lambda: self.metric(name) > than, f"{name} to pass {than}")

    def wait_for_a_write(self):
        before = len(self.events("stored"))
        self.wait_until(lambda: len(self.events("stored")) > before, "a worker to store games")

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.exit_status() == 0, self.output()

    def kill(self):
        self.process.kill()
        self.exit_status()


class Fleet(contextlib.ExitStack):
    """The processes of one run. Leaving the `with` kills them."""

    def __init__(self, run, logs, env=None):
        super().__init__()
        self.run, self.workers = run, []
        self._logs, self._env, self._numbers = logs, env, itertools.count()

    def learner(self, *flags, **options):
        return self._start("learner", "--set", SETTINGS, *flags, **options)

    def worker(self, *flags, **options):
        self.workers.append(self._start("worker", *flags, **options))
        return self.workers[-1]

    def output_of_workers(self):
        return "\n".join(worker.output() for worker in self.workers)

    def games_stored(self):
        return sum(event["games"] for event in events(self.output_of_workers(), "stored"))

    def _start(self, role, *flags, metrics=("--metrics", "127.0.0.1:0")):
        command = ["nice", binary("tianyuan-selfplay"), role, "--run", self.run, "--threads", 1]
        log = self._logs / f"{role}-{next(self._numbers)}.log"
        member = Member(role, [*command, "--log-json", *metrics, *flags], log, self._env)
        return self.enter_context(member)


def learn_from_one_worker(learn, work, logs, settings, games):
    """Runs both as shell code, until the learner has saved the worker's games, and counts them."""

    def start(role, code, **variables):
        quiet = {"TIANYUAN_METRICS": "127.0.0.1:0", "TIANYUAN_LOG_JSON": "true"}
        return Member(role, [need("bash"), "-ec", code], logs / f"{role}.log", quiet | variables)

    with (
        start("learner", learn, TIANYUAN_SET=settings) as learner,
        start("worker", work, TIANYUAN_GAMES=str(games)) as worker,
    ):
        assert worker.exit_status() == 0, worker.output()
        stored = sum(event["games"] for event in worker.events("stored"))
        learner.wait_for_more("train_games_total", than=stored - 1)
        learner.stop()
    assert learner.events("saved")[-1]["games"] == stored >= games
    return stored


def inbox(folder):
    return sorted(folder.glob("inbox/*.pb"))


def _origin(file):
    worker, sequence = PurePosixPath(file).stem.rsplit("-", 1)
    return worker, int(sequence)


def audit(protos, folder, output_of_workers, learner_output, killed=0):
    """Checks that a stopped run has each stored game once. Returns the number still in its inbox.

    Each of the `killed` workers may have stored one file more than it had time to log.
    """
    marks = Counter()
    for file in folder.glob("games/*.pb"):
        marks |= Counter(dict(protos.GameChunk.FromString(file.read_bytes()).sources))
    unread = [file for file in inbox(folder) if _origin(file)[1] > marks.get(_origin(file)[0], -1)]
    taken = stored_games(protos, folder)
    waiting = [g for file in unread for g in protos.GameChunk.FromString(file.read_bytes()).games]
    assert events(learner_output, "saved")[-1]["games"] == len(taken)

    logged = {
        _origin(event["file"]): event["games"] for event in events(output_of_workers, "stored")
    }
    unlogged = {*marks.items(), *map(_origin, unread)} - logged.keys()
    assert logged
    assert len(unlogged) <= killed
    if unlogged:
        assert len(taken + waiting) > sum(logged.values())
    else:
        assert len(taken + waiting) == sum(logged.values())

    # Two very short games may be alike by chance.
    long = [game.SerializeToString() for game in taken + waiting if len(game.packed_moves) >= 12]
    assert len(set(long)) == len(long) > 0
    return len(waiting)
