"""Saves an SGF file again, in the ways that editors and other programs would."""

import re

VALUE = re.compile(r"(\[(?:\\.|[^\]\\])*\])", re.DOTALL)
ROOT_NODE = re.compile(r"\(\s*;?\s*(?=[A-Za-z]+\[)")
TYGEM_KOMI = re.compile(r"\bKO\[[^\]\d]*(\d[^\]]*)\]")
RESULT = re.compile(r"\bRE\[([^\]]*)\]")
LINE_END = re.compile(r"\r\n|\r|\n")

# A comment for each encoding. In the first three, a second byte is "\" or "]".
COMMENTS = {
    "Shift_JIS": "本因坊戦の評価は十分に可能",
    "GB18030": "围棋比赛的对局记录昞",
    "Big5": "圍棋比賽的對局也很成功",
    "EUC-KR": "바둑 대회의 대국 기록입니다",
    "ISO-8859-1": "Partie commentée à Genève",
}


def _rewrite(text, syntax=str, value=str):
    """Changes what lies between the values, and the values with their brackets."""
    parts = VALUE.split(text)
    return "".join(value(part) if index % 2 else syntax(part) for index, part in enumerate(parts))


def _spaced(text, gap):
    return _rewrite(
        text,
        syntax=lambda part: re.sub(r"[();]", lambda mark: gap + mark[0] + gap, part),
        value=lambda part: gap + part + gap,
    )


def copies(text):
    """The bytes of each way to save the same game, by name."""
    lines = _spaced(text, "\n")
    texts = {
        "lf": LINE_END.sub("\n", lines),
        "crlf": LINE_END.sub("\r\n", lines),
        "cr": LINE_END.sub("\r", lines),
        "spaces-and-tabs": _spaced(text, " \t "),
        "no-spacing": _rewrite(text, syntax=lambda part: "".join(part.split())),
        "small-names": _rewrite(text, syntax=str.lower),
        "capital-names": _rewrite(text, syntax=str.upper),
        "small-letters": text.lower(),
        "capitals": text.upper(),
    }
    saved = {name: changed.encode() for name, changed in texts.items()}
    saved["utf-8"] = text.encode()
    for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
        saved[f"{encoding}-bom"] = f"\ufeff{text}".encode(encoding)

    undeclared = re.sub(r"(?<![A-Za-z])CA\[[^\]]*\]", "", text)
    root = ROOT_NODE.search(undeclared).end()
    facts = "".join(TYGEM_KOMI.findall(text) + RESULT.findall(text))
    for encoding, comment in COMMENTS.items():
        # Latin-1 turns 6目半 into "6??", which is no longer the same game.
        if facts.encode(encoding, errors="replace").decode(encoding) != facts:
            continue
        for name, declared in [("declared", f"CA[{encoding}]"), ("undeclared", "")]:
            changed = f"{undeclared[:root]}GC[{comment}]{declared}{undeclared[root:]}"
            saved[f"{encoding}-{name}"] = changed.encode(encoding, errors="replace")
    return saved
