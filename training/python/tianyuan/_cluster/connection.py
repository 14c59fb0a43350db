"""Joins a Ray cluster, or starts one that stays on this machine."""

import contextlib
import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tianyuan._cluster import LaunchError

_OBJECT_STORE_BYTES = 80 << 20  # The least that Ray takes. No game passes through it.
_CONNECT_SECONDS = 10


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    """Ray, for the length of the block. Nothing may have imported it before."""
    is_local = address == "local"
    os.environ.setdefault("RAY_DEDUP_LOGS", "0")
    if not sys.stdout.isatty():
        os.environ.setdefault("RAY_COLOR_PREFIX", "0")
    with contextlib.ExitStack() as stack:
        options: dict[str, Any] = {"address": address}
        if is_local:
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="tianyuan-ray-"))
            os.environ.update(local_environment(Path(home)))
            options |= {"include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES}
        else:
            _check_reachable(address)

        import ray  # noqa: PLC0415 (It reads the environment as it is imported.)

        stack.callback(ray.shutdown)
        try:
            # Interrupted halfway, Ray would leave the processes of a local cluster behind.
            with _signals_held() if is_local else contextlib.nullcontext():
                ray.init(logging_level=logging.WARNING, **options)
        except Exception as error:  # Ray raises this very class.
            raise LaunchError(f"cannot use Ray at {address}: {error}") from error
        yield


def local_environment(home: Path) -> dict[str, str]:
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
            raise LaunchError(f"no Ray cluster answers at {address}: {error}") from error
