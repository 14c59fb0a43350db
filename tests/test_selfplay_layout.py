"""No folder of the trainer's source uses one above it, as docs/architecture.md lists them."""

import re

from manual import block
from programs import ROOT

SOURCE = ROOT / "crates" / "selfplay" / "src"
FOLDERS = re.findall(r"^(\w+)/ ", block("docs/architecture.md", "features/"), re.MULTILINE)


def used_by(folder):
    """Paths that leave a folder are all written from `crate`."""
    used = set()
    for file in (SOURCE / folder).rglob("*.rs"):
        text = file.read_text()
        assert "super::super" not in text, file
        if file == SOURCE / folder / "mod.rs":
            assert "super::" not in text, file
        for path in re.findall(r"\b(?:crate|tianyuan_selfplay)::(\w+|\{[^;]*)", text):
            used |= set(re.findall(r"\w+", path)) & set(FOLDERS)
    return used - {folder}


def test_the_manual_lists_every_folder():
    assert sorted(FOLDERS) == sorted(path.name for path in SOURCE.iterdir() if path.is_dir())


def test_each_folder_uses_only_those_below_it():
    for place, folder in enumerate(FOLDERS):
        assert used_by(folder) <= set(FOLDERS[place + 1 :]), folder
    assert used_by("train") >= {"run", "learn", "play"}


def test_the_store_knows_no_net():
    assert used_by("run") == set()
