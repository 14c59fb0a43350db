"""No block of commands in the manual is without a test, and no link leads nowhere."""

import ast
import re

import pytest

from manual import PYTHON_PAGES, block, blocks, prose
from programs import ROOT

PAGES = ["README.md", *sorted(str(file.relative_to(ROOT)) for file in ROOT.glob("docs/*.md"))]

# The page, words of the block, and why no test reads it.
UNREAD = [
    ("README.md", "make test", "test_make_run.py has `make run`, and `make test` runs these tests"),
    ("docs/page.md", "biome check", "`make lint` and `make test` do the same"),
]


def read_by_tests():
    """The page and the words of each call of `block` that spells them out."""
    for file in ROOT.glob("tests/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            match node:
                case ast.Call(ast.Name("block"), [ast.Constant(page), ast.Constant(words)]):
                    yield page, words


def is_to_be_run(language, code):
    """Plain text is a drawing, unless it begins with a prompt."""
    return language != "text" or code.startswith("$ ")


def test_every_block_is_read_by_a_test_or_has_a_reason():
    tested = {(page, block(page, words)) for page, words in read_by_tests()}
    tested |= {(page, it[1]) for page in PYTHON_PAGES for it in blocks(page) if it[0] == "python"}
    excused = {(page, block(page, words)) for page, words, _ in UNREAD}
    present = {(page, it[1]) for page in PAGES for it in blocks(page) if is_to_be_run(*it)}
    assert present - tested == excused


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_within_the_project_leads_somewhere(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\((?!https?://)([^)]*)\)", text):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert set(
        re.findall(r"^\| \[[^]]+\]\((docs/\w+\.md)\) \|", prose("README.md"), re.MULTILINE)
    ) == {*PAGES[1:]}
