"""The commands of the README and of docs/, read from their pages, and a shell to run them in."""

import re

from programs import ROOT, need, run


def blocks(page):
    """The language and the code of each fenced block on a page."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def block(page, words):
    """The page's only block of code that holds these words."""
    found = [code for _, code in blocks(page) if words in code]
    assert len(found) == 1, f"{page} has {len(found)} blocks with {words!r}"
    return found[0]


def at(address, code):
    """The code, with this address for that of the service or the engine."""
    return re.sub(r"127\.0\.0\.1:5005\d", address, code)


def shell(code):
    """What the code prints. Every command of it must succeed."""
    return run(need("bash"), "-euo", "pipefail", "-c", code).stdout
