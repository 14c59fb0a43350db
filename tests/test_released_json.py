"""Each key in `released/json.json` is still printed by `--json`, with a value of the same kind."""

import json
import shlex

import pytest

from programs import ROOT, binary, run

RELEASED = json.loads((ROOT / "tests/released/json.json").read_text())
KINDS = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}


def kinds(value, path=""):
    """The kind of each innermost value, by its path as jq writes it."""
    if isinstance(value, dict):
        parts = [(f"{path}.{key}", part) for key, part in value.items()]
    elif isinstance(value, list):
        parts = [(f"{path}[]", part) for part in value]
    else:
        return {path: KINDS[type(value)]}
    return {key: kind for at, part in parts for key, kind in kinds(part, at).items()}


def printed(case):
    program, *arguments = shlex.split(case["command"])
    done = run(binary(program), *arguments, stdin=case["input"], status=case["status"])
    return kinds(json.loads(done.stdout))


@pytest.mark.parametrize("name", RELEASED)
def test_every_key_is_still_printed(name):
    assert RELEASED[name]["keys"].items() <= printed(RELEASED[name]).items()
