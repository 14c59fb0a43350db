"""`tianyuan-cluster`: runs a learner and its workers on Ray, which places and restarts them."""

import argparse
import contextlib
import importlib.util
import logging
import math
import os
import secrets
import shlex
import shutil
import signal
import site
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_OBJECT_STORE_BYTES = 80 << 20  # The least that Ray takes. No game passes through it.
_CONNECT_SECONDS = 10
_EXAMPLE = (
    "Example:\n  tianyuan-cluster --run runs/first --workers 4 --minutes 10 -- --config 13x13"
)


class _LaunchError(Exception):
    """Why a launch did not start, or ended early."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0, or 2 after an error."""
    settings = _parse(list(sys.argv[1:] if arguments is None else arguments))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _launch(settings)
    except KeyboardInterrupt:
        pass  # Nothing had started yet.
    except _LaunchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


def _local_environment(home: Path) -> dict[str, str]:
    """The variables that keep a Ray cluster to this machine. Set them before importing `ray`.

    `home` is an empty folder that lasts as long as the cluster.
    """
    # Without this file in its home, Ray asks three clouds' metadata services where it runs, even
    # with its usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        # Whatever its name says, this makes Ray listen on loopback on Linux too.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Whoever can call Ray can run code as this user.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


def _launch(settings: argparse.Namespace) -> None:
    if not importlib.util.find_spec("ray"):
        raise _LaunchError("Ray is not installed: pip install 'tianyuan[ray]'")
    variables = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    os.environ.setdefault("RAY_DEDUP_LOGS", "0")
    if not sys.stdout.isatty():
        os.environ.setdefault("RAY_COLOR_PREFIX", "0")
    with contextlib.ExitStack() as stack:
        options: dict[str, Any] = {"address": settings.address}
        if settings.address == "local":
            if not shutil.which(settings.binary):
                raise _LaunchError(f"cannot find {settings.binary}: name it with --binary")
            variables["HOME"] = str(Path.home())
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="tianyuan-ray-"))
            os.environ.update(_local_environment(Path(home)))
            options |= {"include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES}
        else:
            _check_reachable(settings.address)

        import ray  # noqa: PLC0415 (It reads the environment as it is imported.)

        stack.callback(ray.shutdown)
        try:
            # Interrupted halfway, Ray would leave the processes of a local cluster behind.
            with _signals_held() if settings.address == "local" else contextlib.nullcontext():
                ray.init(logging_level=logging.WARNING, **options)
        except Exception as error:  # Ray raises this very class.
            raise _LaunchError(f"cannot use Ray at {settings.address}: {error}") from error
        _train(settings, variables)


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """Puts off Ctrl-C and SIGTERM until the block ends."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    for number in numbers:
        signal.signal(number, lambda received, _: held.append(received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
    if held:
        raise KeyboardInterrupt


def _check_reachable(address: str) -> None:
    """Ray itself goes on trying a wrong address for many minutes."""
    host, _, port = address.rpartition("://")[2].rpartition(":")
    if host and port.isdecimal():
        try:
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        except (OSError, OverflowError) as error:
            raise _LaunchError(f"no Ray cluster answers at {address}: {error}") from error


def _train(settings: argparse.Namespace, variables: dict[str, str]) -> None:
    from tianyuan._launch import Launch, Resources, nodes, room, say  # noqa: PLC0415 (They need Ray.)
    from tianyuan._node import Job  # noqa: PLC0415

    learner = Resources(settings.learner_threads or 0, settings.learner_gpus)
    worker = Resources(settings.threads, settings.worker_gpus)
    if not settings.autoscale:
        cluster = nodes()
        has = Resources(sum(node.cpus for node in cluster), sum(node.gpus for node in cluster))
        advice = "" if settings.address == "local" else ". If nodes will join, add --autoscale"
        fitting = room(cluster, learner, worker)
        if fitting is None:
            raise _LaunchError(f"no node has the {learner} that the learner needs{advice}")
        if fitting < settings.workers:
            raise _LaunchError(
                f"the cluster has {has} in all, which is room for {fitting} workers of {worker} "
                f"beside the learner, not for {settings.workers}{advice}"
            )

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
            counts_games=_has_flag(flags, "--games") or "TIANYUAN_GAMES" in given,
        )

    own = {_variable(name) for name in vars(settings)}
    rest = {k: v for k, v in os.environ.items() if k.startswith("TIANYUAN_") and k not in own}
    logging_only = {k: v for k, v in rest.items() if k == "TIANYUAN_LOG_JSON"}
    launch = Launch()
    launch.run(
        (job("learner", settings.learner_flags, learner, rest), learner),
        (job("worker", settings.worker_flags, worker, logging_only), worker),
        settings.workers,
    )
    if launch.failures:
        raise _LaunchError(launch.failures[0])
    say(f"done: {launch.last_words}" if launch.last_words else "done")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tianyuan-cluster",
        usage="%(prog)s --run DIR_OR_URL --workers N [OPTION…] [-- LEARNER_FLAG…]",
        description="Runs a learner and its workers on Ray, which places and restarts them.\n"
        "Each option can also be set by a variable, such as TIANYUAN_WORKERS.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )

    def option(flag: str, metavar: str, kind: Any, text: str, default: Any = None) -> None:
        default = os.environ.get(_variable(flag)) or default
        required = default is None and flag in ("--run", "--workers")
        parser.add_argument(
            flag, metavar=metavar, type=kind, help=text, default=default, required=required
        )

    address = os.environ.get("RAY_ADDRESS") or "local"
    option("--run", "DIR_OR_URL", _location, "s3://BUCKET/PREFIX, or a folder that all nodes share")
    option("--workers", "N", _count, "how many workers to run")
    option("--address", "HOST:PORT", str, "a Ray cluster [RAY_ADDRESS, or a local one]", address)
    option("--minutes", "M", _minutes, "stop after so long, restarts included")
    option("--threads", "N", _count, "threads, and so CPUs, for each worker [1]", 1)
    option("--worker-gpus", "G", _gpus, "GPUs for each worker; 0.25 puts four on one [0]", 0)
    option("--worker-flags", "TEXT", shlex.split, "more flags for each worker, after an =", [])
    option("--learner-threads", "N", _count, "the learner's threads and CPUs [1, on a shared CPU]")
    option("--learner-gpus", "G", _gpus, "GPUs for the learner [0]", 0)
    option("--binary", "PATH", _program, "where the nodes have %(default)s", "tianyuan-selfplay")
    parser.add_argument(
        "--autoscale",
        action="store_true",
        default=os.environ.get("TIANYUAN_AUTOSCALE", "").lower() in ("1", "true", "yes", "on"),
        help="wait for nodes to join a cluster that is too small",
    )

    end = arguments.index("--") if "--" in arguments else len(arguments)
    settings = parser.parse_args(arguments[:end])
    settings.learner_flags = arguments[end + 1 :]
    for flag in ("--run", "--minutes"):
        if _has_flag(settings.learner_flags + settings.worker_flags, flag):
            parser.error(f"give {flag} to {parser.prog} itself, before the --")
    return settings


def _variable(flag: str) -> str:
    return "TIANYUAN_" + flag.removeprefix("--").replace("-", "_").upper()


def _has_flag(flags: list[str], flag: str) -> bool:
    return any(given.partition("=")[0] == flag for given in flags)


def _location(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text if "://" in text else str(Path(text).expanduser().absolute())


def _program(text: str) -> str:
    """A bare name is left for each node to find on its PATH."""
    return str(Path(text).expanduser().absolute()) if os.sep in text else text


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)


def _minutes(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError("it must be a number more than 0")


def _gpus(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError("it must be from 0 to 1, since a process uses one GPU at most")


if __name__ == "__main__":
    sys.exit(main())
