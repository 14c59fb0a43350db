"""Each released setting and preset can still be given to a run."""

import json
import tomllib

import pytest

from programs import ROOT
from training import TINY, selfplay

RELEASED = ROOT / "tests/released/format-1/run/config.toml"
# The released run did not grow.
STAGE = {"steps": 700, "blocks": 2, "channels": 32, "simulations": 16, "batch": 64}
PRESETS = ["9x9", "13x13", "19x19", "9x9-gpu", "13x13-gpu", "19x19-gpu"]


def by_key(table, prefix=""):
    found = {}
    for name, value in table.items():
        is_section = isinstance(value, dict)
        found |= by_key(value, f"{prefix}{name}.") if is_section else {prefix + name: value}
    return found


def settings(file):
    return by_key(tomllib.loads(file.read_text()))


def resolved(folder, *flags):
    selfplay("learner", "--run", folder, "--metrics", "127.0.0.1:0", "--minutes", 0.0001, *flags)
    return settings(folder / "config.toml")


def test_each_setting_is_taken_from_a_file(tmp_path):
    expected = settings(RELEASED)
    del expected["format_version"]
    assert expected.items() <= resolved(tmp_path, "--config", RELEASED).items()


def test_each_setting_is_taken_from_set(tmp_path):
    expected = settings(RELEASED)
    del expected["format_version"], expected["growth"]
    flags = [f"--set={key}={json.dumps(value)}" for key, value in expected.items()]
    stage = ",".join(f"{key}={value}" for key, value in STAGE.items())
    found = resolved(tmp_path, *flags, f"--set=growth=[{{{stage}}}]")
    assert expected.items() <= found.items()
    assert STAGE.items() <= found["growth"][0].items()


@pytest.mark.release
@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_is_found_by_its_name(tmp_path, name):
    small_net = TINY.removeprefix("game.size=5,")
    found = resolved(tmp_path, "--config", name, "--set", small_net)
    assert found["game.size"] == name.removesuffix("-gpu")
