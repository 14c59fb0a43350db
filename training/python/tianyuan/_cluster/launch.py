"""Hands a learner and its workers to Ray, and sees them to their end."""

import itertools
import math
import signal
import sys
import time
from typing import Any

import ray
import ray.cloudpickle
import ray.exceptions

from tianyuan._cluster import node
from tianyuan._cluster.node import Ending, Job, Process
from tianyuan._cluster.resources import Resources

# In seconds.
_GLANCE = 0.2  # Between looks at the signals.
_ANSWER_TIME = 10  # An actor that is silent for so long has no node.
_LOG_DELAY = 0.5  # For Ray to pass on the last lines of output.
_SAVING_TIME = 60  # For a process to save, when it is stopped or its time is up.


def say(message: str) -> None:
    print(f"tianyuan-cluster: {message}", file=sys.stderr, flush=True)


class Launch:
    """One learner and its workers. It takes over Ctrl-C and SIGTERM."""

    def __init__(self) -> None:
        ray.cloudpickle.register_pickle_by_value(node)  # type: ignore[no-untyped-call]
        self._actor_class: Any = ray.remote(Process)
        self._running: dict[Any, Any] = {}  # The actor of each call of `run` under way.
        self._signals = 0
        self.failures: list[str] = []
        self.last_words = ""
        """The last line of a learner that ended well."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._count_signal)

    def run(
        self, learner: tuple[Job, Resources], worker: tuple[Job, Resources], workers: int
    ) -> None:
        """Returns when the learner has ended, a process has failed, or a signal has come."""
        deadline = (learner[0].deadline or math.inf) + _SAVING_TIME
        learning = self._start("learner", *learner)
        # The learner goes first, or the workers might leave no node with room for it.
        placed = self._running[learning].placed.remote()
        for glance in itertools.count(1):
            if self._signals or time.time() > deadline or ray.wait([placed], timeout=_GLANCE)[0]:
                break
            if glance == round(_ANSWER_TIME / _GLANCE):
                say(f"waiting for a node with {learner[1]} free for the learner")
        if not self._signals and time.time() < deadline:
            for number in range(1, workers + 1):
                self._start(f"worker {number}", *worker)

        while learning in self._running and not (self._signals or self.failures):
            if time.time() > deadline:
                self.failures.append("the time is up, but the learner has not ended")
            self._collect(list(self._running), learning)
        if self._signals:
            say("stopping; a second signal does not wait for the last save")
        # In this order, so that the learner is still there for the workers' last games.
        self._stop([call for call in self._running if call != learning], learning)
        self._stop([call for call in self._running if call == learning], learning)
        time.sleep(_LOG_DELAY)

    def _start(self, name: str, job: Job, needs: Resources) -> Any:
        actor = self._actor_class.options(
            num_cpus=needs.cpus,
            num_gpus=needs.gpus,
            max_concurrency=2,
            max_restarts=-1,
            max_task_retries=-1,
        ).remote(name)
        call = actor.run.options(retry_exceptions=[ChildProcessError]).remote(job)
        self._running[call] = actor
        return call

    def _collect(self, calls: list[Any], learning: Any) -> None:
        """Waits a moment for these calls, and notes how those ended that did."""
        for call in ray.wait(calls, num_returns=len(calls), timeout=_GLANCE)[0]:
            try:
                ending = ray.get(call)
            except ray.exceptions.RayError as error:
                ending = Ending(failed=True, message=f"Ray gave up: {error}")
            del self._running[call]  # Ray ends an actor that has no handle left.
            if ending.failed:
                self.failures.append(ending.message)
            elif call == learning:
                self.last_words = ending.message

    def _stop(self, calls: list[Any], learning: Any) -> None:
        answers = {call: self._running[call].stop.remote() for call in calls}
        start = time.monotonic()
        while calls := [call for call in calls if call in self._running]:
            waited = time.monotonic() - start
            if self._signals > 1 or waited > _SAVING_TIME:
                self.failures.append("processes were killed before they had saved")
                return
            if waited > _ANSWER_TIME and not ray.wait([answers[c] for c in calls], timeout=0)[0]:
                return
            self._collect(calls, learning)

    def _count_signal(self, *_: object) -> None:
        self._signals += 1
