"""Holds the two Rust libraries to the public items that were released.

usage: rust_api.py [--write]      after `make build`

It prints each change that could break a program, and then exits with 1. If there is none, `--write`
adds what is new to the baselines.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
CRATES = ("tianyuan_rules", "tianyuan_service")

# Rustdoc's JSON is unstable. Only rustdoc is told to allow it, or cargo would build all again.
RUSTDOC = '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc -Zunstable-options --output-format=json "$@"\n'
NOT_PROMISED = re.compile(r"core::marker::(Freeze|StructuralPartialEq|UnsafeUnpin)|UnwindSafe")
DERIVED_METHOD = re.compile(r"^pub fn \S+::(clone|cmp|eq|fmt|hash|partial_cmp)[(<]")
# The lister names a type by where it is defined, which may change without a program noticing.
PRIVATE_PATH = re.compile(
    r"\b(alloc|core|std|tonic|tianyuan_rules(?:::referee|::sgf)?)(?:::[a-z_]+)*(?=::[A-Z])"
)
MEMBER = re.compile(r"^(?:#\[\w+\] )?pub (\w+(?:::\w+)+)::\w+(?:$|[:(] ?[^:])")


def baseline(crate: str) -> Path:
    return ROOT / "tests" / "released" / f"{crate}.txt"


def surfaces() -> dict[str, list[str]]:
    """Each library's public items, one a line."""
    with tempfile.TemporaryDirectory() as scratch:
        rustdoc = Path(scratch, "rustdoc")
        rustdoc.write_text(RUSTDOC)
        rustdoc.chmod(0o755)
        for crate in CRATES:
            (TARGET / "doc" / f"{crate}.json").unlink(missing_ok=True)
        document = ["cargo", "doc", "--release", "--workspace", "--lib", "--no-deps", "--locked"]
        subprocess.run(document, cwd=ROOT, env=os.environ | {"RUSTDOC": str(rustdoc)}, check=True)
    return {
        crate: [PRIVATE_PATH.sub(r"\1", item) for item in listed(crate) if is_promised(item)]
        for crate in CRATES
    }


def listed(crate: str) -> list[str]:
    manifest, file = ROOT / "tests/public-api/Cargo.toml", TARGET / "doc" / f"{crate}.json"
    lister: list[str | Path] = ["cargo", "run", "--quiet", "--locked", "--manifest-path", manifest]
    lister += ["--target-dir", TARGET / "public-api", "--", file]
    items = subprocess.run(lister, stdout=subprocess.PIPE, text=True, check=True).stdout
    return list(dict.fromkeys(items.splitlines()))


def is_promised(item: str) -> bool:
    """What is generated from the protos is held by `buf breaking`, but its conversions are not."""
    is_generated = "::proto::" in item and not re.search(
        r"tianyuan_rules|^pub type \w+::\w+ =", item
    )
    return not (is_generated or NOT_PROMISED.search(item) or DERIVED_METHOD.match(item))


def breaks(released: list[str], present: list[str]) -> Iterator[str]:
    yield from (f"gone or changed: {item}" for item in released if item not in present)
    closed = {owner(item) for item in released} - {
        item.split()[3].partition("<")[0].partition("(")[0]
        for item in released
        if re.match(r"#\[non_exhaustive\] pub (enum|struct) ", item)
    }
    for item in present:
        if item not in released and owner(item) in closed - {None}:
            yield f"added to a type that programs may match or build whole: {item}"


def owner(item: str) -> str | None:
    """The type or variant that an item is a variant or a field of."""
    member = MEMBER.match(item)
    return member[1] if member else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--write", action="store_true", help="add what is new to the baselines")
    write, present = parser.parse_args().write, surfaces()
    released = {crate: baseline(crate).read_text().splitlines() for crate in CRATES}
    if found := [it for crate in CRATES for it in breaks(released[crate], present[crate])]:
        print(*found, sep="\n")
        return 1
    for crate in CRATES if write else ():
        baseline(crate).write_text("".join(f"{item}\n" for item in present[crate]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
