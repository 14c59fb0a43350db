"""Checks of the arguments that several calls share."""

import json
import operator
import os
import secrets
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

Size = int | tuple[int, int] | str
Place = str | os.PathLike[str]
Planes = Literal["alphago-zero", "tactical", "trainer"]
Dtype = Literal["uint8", "float32"]

MOST_GAMES = 1 << 20
MOST_VISITS = 1_000_000


def within(name: str, count: int, least: int, most: int) -> int:
    if not least <= operator.index(count) <= most:
        raise ValueError(f"{name} is {count}, but must be from {least} to the limit of {most}")
    return operator.index(count)


def seed_or_random(seed: int | None, bits: int = 64) -> int:
    return secrets.randbits(bits) if seed is None else within("seed", seed, 0, (1 << bits) - 1)


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else within("threads", threads, 1, 1024)


def is_float(dtype: str) -> bool:
    if dtype not in {"uint8", "float32"}:
        raise ValueError(f"dtype is {dtype!r}, but a net is given 'uint8' or 'float32'")
    return dtype == "float32"


def is_gumbel(kind: str) -> bool:
    if kind not in {"gumbel", "puct"}:
        raise ValueError(f"kind is {kind!r}, not 'gumbel' or 'puct'")
    return kind == "gumbel"


def place(path: Place) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 - a Path would spoil a URL


def as_json(settings: Mapping[str, Any]) -> str:
    """Settings by their dotted names, as the tables of a preset. None leaves one out."""
    tables: dict[str, Any] = {}
    for name, value in settings.items():
        section, _, key = name.rpartition(".")
        if value is not None:
            (tables.setdefault(section, {}) if section else tables)[key] = value
    return json.dumps(tables, default=lambda value: np.asarray(value).item())
