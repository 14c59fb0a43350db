"""Makes the learner's job and the workers' from the options, and runs them."""

import argparse
import os
import time
from pathlib import Path

from tianyuan._cluster import LaunchError
from tianyuan._cluster.launch import Launch, say
from tianyuan._cluster.node import Job
from tianyuan._cluster.options import has_flag, variable
from tianyuan._cluster.resources import Resources, nodes, room


def train(settings: argparse.Namespace, variables: dict[str, str]) -> None:
    """Returns when the run has ended. Every process gets the `variables`."""
    learner = Resources(settings.learner_threads or 0, settings.learner_gpus)
    worker = Resources(settings.threads, settings.worker_gpus)
    if not settings.autoscale:
        _check_room(settings, learner, worker)

    def job(role: str, flags: list[str], needs: Resources, given: dict[str, str]) -> Job:
        # As variables, so that a flag can override them.
        defaults = {
            "TIANYUAN_THREADS": str(max(int(needs.cpus), 1)),
            "TIANYUAN_DEVICE": "cuda" if needs.gpus else "cpu",
        }
        timed = role == "learner" and settings.minutes
        return Job(
            command=[settings.binary, role, "--run", settings.run, *flags],
            folder=str(Path.cwd()),
            variables=variables | defaults | given,
            deadline=time.time() + 60 * settings.minutes if timed else None,
            counts_games=has_flag(flags, "--games") or "TIANYUAN_GAMES" in given,
        )

    own = {variable(name) for name in vars(settings)}
    rest = {k: v for k, v in os.environ.items() if k.startswith("TIANYUAN_") and k not in own}
    logging_only = {k: v for k, v in rest.items() if k == "TIANYUAN_LOG_JSON"}
    launch = Launch()
    launch.run(
        (job("learner", settings.learner_flags, learner, rest), learner),
        (job("worker", settings.worker_flags, worker, logging_only), worker),
        settings.workers,
    )
    if launch.failures:
        raise LaunchError(launch.failures[0])
    say(f"done: {launch.last_words}" if launch.last_words else "done")


def _check_room(settings: argparse.Namespace, learner: Resources, worker: Resources) -> None:
    cluster = nodes()
    has = Resources(sum(node.cpus for node in cluster), sum(node.gpus for node in cluster))
    advice = "" if settings.address == "local" else ". If nodes will join, add --autoscale"
    fitting = room(cluster, learner, worker)
    if fitting is None:
        raise LaunchError(f"no node has the {learner} that the learner needs{advice}")
    if fitting < settings.workers:
        raise LaunchError(
            f"the cluster has {has} in all, which is room for {fitting} workers of {worker} "
            f"beside the learner, not for {settings.workers}{advice}"
        )
