"""The commands of the README and of docs/, read from their pages, and a shell to run them in.

`test_manual_pages.py` finds the blocks that are tested by looking for `block("PAGE", "WORDS")`.
"""

import re

from programs import ROOT, Background, need, run

FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Every block of Python on these pages is run.
PYTHON_PAGES = ["README.md", "docs/python.md", "training/python/README.md"]


def prose(page):
    return FENCED.sub("", (ROOT / page).read_text())


def blocks(page):
    """The language and the code of each fenced block on a page."""
    return FENCED.findall((ROOT / page).read_text())


def block(page, words):
    """The page's only block of code that holds these words."""
    found = [code for _, code in blocks(page) if words in code]
    assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
    return found[0]


def inline(page, words):
    """The page's only piece of code in running text that holds these words."""
    found = {code for code in re.findall(r"`([^`]+)`", prose(page)) if words in code}
    assert len(found) == 1, f"{page} has {len(found)} pieces of code with {words!r}"
    return found.pop()


def commands(code):
    """Each command of a block, on one line and without its comment."""
    return [re.sub(r" +# .*", "", line) for line in re.sub(r"\\\n *", "", code).splitlines()]


def changed(code, changes):
    """The code with each key replaced by its value. A key that the page has lost is an error."""
    for old, new in changes.items():
        assert old in code, f"no {old!r} in {code!r}"
        code = code.replace(old, str(new))
    return code


def at(address, code):
    """The code, with this address for that of the service or the engine."""
    return re.sub(r"127\.0\.0\.1:5005\d", address, code)


def _bash(code):
    return [need("bash"), "-euo", "pipefail", "-c", code]


def shell(code, **options):
    """What the code prints, with the options of `run`. Every command of it must succeed."""
    return run(*_bash(code), **options).stdout


def in_background(code, log, env=None):
    return Background(_bash(code), log, env)
