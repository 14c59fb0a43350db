"""The manual's cargo commands that build for minutes are not run, but what they name must exist."""

import json
import re

from manual import block, commands, inline
from programs import ROOT, need, run


def targets(folder, kind):
    """The names of each package's targets of a kind."""
    metadata = run(need("cargo"), "metadata", "--no-deps", "--format-version=1", cwd=folder).stdout
    return {
        package["name"]: {it["name"] for it in package["targets"] if kind in it["kind"]}
        for package in json.loads(metadata)["packages"]
    }


def test_cargo_bench_names_every_benchmark():
    code = block("docs/performance.md", "cargo bench -p tianyuan-rules")
    code += block("docs/performance.md", "cargo bench -p tianyuan-service")
    present, named = targets(ROOT, "bench"), set()
    for package, name in re.findall(
        r"^cargo bench -p (\S+)(?: --bench (\S+))?", code, re.MULTILINE
    ):
        named |= {(package, it) for it in ([name] if name else present[package])}
    assert named == {(package, name) for package in present for name in present[package]}


def test_cargo_fuzz_names_every_target_and_a_dictionary_that_is_there():
    _, enter, *runs = commands(block("docs/development.md", "cargo fuzz run"))
    folder = ROOT / enter.removeprefix("cd ")
    named = {re.match(r"cargo fuzz run -s none (\w+) -- ", command)[1] for command in runs}
    assert [named] == list(targets(folder / "fuzz", "bin").values())
    dictionaries = {folder / name for name in re.findall(r"-dict=(\S+)", " ".join(runs))}
    assert dictionaries == set(folder.glob("fuzz/*.dict"))


def test_cargo_doc_names_a_library():
    libraries = targets(ROOT, "lib")
    for page in ("docs/performance.md", "docs/rust.md"):
        assert libraries[inline(page, "cargo doc").removeprefix("cargo doc --open -p ")]
