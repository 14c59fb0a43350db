"""The sets of real game records. Their licences keep them out of this repository.

TIANYUAN_TEST_DATA names their folder. It holds `perft.tsv`, scripts under `gtp`, and for each set
a folder of SGF files with an `expected.tsv`.
"""

import csv
import os
from pathlib import Path

import pytest

FOLDER = os.environ.get("TIANYUAN_TEST_DATA")
ABSENT = "TIANYUAN_TEST_DATA does not name the folder of the record sets"


def rows(name):
    """The rows of a set's table, or of `perft.tsv`, as dicts. A row with a `file` gets a `path`."""
    if not FOLDER:
        pytest.skip(ABSENT)
    table = Path(FOLDER, name) if name.endswith(".tsv") else Path(FOLDER, name, "expected.tsv")
    with table.open(encoding="utf-8", newline="") as lines:
        found = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert found, f"{table} has no rows"
    return [row | {"path": table.parent / row["file"]} if "file" in row else row for row in found]


def each_row(name, *named_by):
    """Runs a test once for each `row`, with those columns (by default `file`) as its id."""
    if not FOLDER:
        return pytest.mark.skip(reason=ABSENT)
    columns = named_by or ["file"]
    return pytest.mark.parametrize(
        "row", rows(name), ids=lambda row: " ".join(row[column] for column in columns)
    )
