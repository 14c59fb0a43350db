"""Holds the Python package to the public names and signatures that were released.

usage: python_api.py [--write] [--project FOLDER]      with the Python of .tools/venv

It prints each change that could break a program, and then exits with 1. If there is none, `--write`
adds what is new to the baseline. The source is read without being imported, so it needs no PyTorch.
"""

import argparse
import json
import re
import runpy
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "tests" / "released" / "python-api.json"

# What each public name is. A function's entry has "parameters", and a class's has "bases".
Surface = dict[str, dict[str, Any]]


def surface(project: Path) -> Surface:
    package = griffe.load("tianyuan", search_paths=[project / "python"], allow_inspection=False)
    assert isinstance(package, griffe.Module)
    found: Surface = {}
    modules = [it for it in package.members.values() if isinstance(it, griffe.Module)]
    for module in [package, *(it for it in modules if not it.name.startswith("_"))]:
        found[module.path] = {"kind": "module"}
        # The names of `proto` are those of the protos, which `buf breaking` holds.
        for name in map(str, [] if module.name == "proto" else module.exports or []):
            found |= describe(f"{module.path}.{name}", module[name])
    return dict(sorted((found | installed(project)).items()))


def describe(path: str, member: griffe.Object | griffe.Alias) -> Surface:
    thing = member.final_target if isinstance(member, griffe.Alias) else member
    if isinstance(thing, griffe.Function):
        given = [it for it in thing.parameters if it.name not in ("self", "cls")]
        parameters = [
            it.name + ("" if it.default is None else f"={it.default}") + f" ({it.kind.value})"
            for it in given
            if it.kind and not it.name.startswith("_")
        ]
        return {path: {"kind": "function", "parameters": parameters}}
    if not isinstance(thing, griffe.Class):
        return {path: {"kind": "attribute"}}
    bases = [getattr(base, "canonical_name", base) for base in thing.bases]
    found = {path: {"kind": "class", "bases": bases}}
    for name, inner in thing.members.items():
        if name in ("__init__", "__new__"):
            made = describe(f"{path}()", inner)
            # One that takes only private arguments is for the package itself to call.
            found |= made if made[f"{path}()"]["parameters"] else {}
        elif not name.startswith("_") or name.endswith("_"):
            found |= describe(f"{path}.{name}", inner)
    return found


def installed(project: Path) -> Surface:
    """The extras, the commands, and the flags and variables of `tianyuan-cluster`."""
    metadata = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    found = {f"tianyuan[{name}]": {"kind": "extra"} for name in metadata["optional-dependencies"]}
    found |= {name: {"kind": "command"} for name in metadata["scripts"]}
    options = runpy.run_path(str(project / "python" / "tianyuan" / "_cluster" / "options.py"))
    usage = options["make_parser"]().format_help()
    for flag in re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE):
        found[f"tianyuan-cluster {flag}"] = {"kind": "flag"}
        found[f"tianyuan-cluster {options['variable'](flag)}"] = {"kind": "variable"}
    return found


def breaks(released: Surface, present: Surface) -> Iterator[str]:
    for path, old in released.items():
        new = present.get(path)
        if new is None:
            yield f"{path} is gone"
        elif new["kind"] != old["kind"]:
            yield f"{path} is no longer the {old['kind']} that it was"
        elif old["kind"] == "class":
            yield from (
                f"{path} lost its base {it}" for it in old["bases"] if it not in new["bases"]
            )
        elif old["kind"] == "function" and not takes_every_call(
            old["parameters"], new["parameters"]
        ):
            yield f"{path} took {old['parameters']}, but takes {new['parameters']}"


def takes_every_call(old: list[str], new: list[str]) -> bool:
    """Parameters are written as in the baseline, such as `out=None (keyword-only)`."""

    def in_order(parameters: list[str]) -> list[str]:
        return [it for it in parameters if "positional" in it.rpartition("(")[2]]

    # A parameter may gain a default.
    new = [bare if (bare := re.sub(r"=.* \(", " (", it)) in old else it for it in new]
    return (
        set(old) <= set(new)
        and all("=" in it for it in new if it not in old)
        and in_order(new)[: len(in_order(old))] == in_order(old)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--write", action="store_true", help="add what is new to the baseline")
    parser.add_argument("--project", type=Path, default=ROOT / "training", help="a copy to check")
    settings = parser.parse_args()
    present = surface(settings.project)
    if found := list(breaks(json.loads(BASELINE.read_text()), present)):
        print(*found, sep="\n")
        return 1
    if settings.write:
        lines = (f" {json.dumps(path)}: {json.dumps(entry)}" for path, entry in present.items())
        BASELINE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
