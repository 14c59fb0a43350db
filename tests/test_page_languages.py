"""The page in Chinese, Japanese and Korean. No test needs their fonts."""

import re

import pytest
from playwright.sync_api import expect

from browsing import KO, PHONE
from programs import ROOT

pytest_plugins = ["page_fixtures"]

PAGE = ROOT / "crates/service/page"
PROTOS = "".join(file.read_text() for file in ROOT.glob("proto/tianyuan/v1/*.proto"))


@pytest.fixture
def texts(visit, service):
    """Each language's text by key, with a plural as a list."""
    page = visit(service).page
    load = "async (code) => (await import(`./text-${code}.js`)).default"
    return {code: page.evaluate(load, code) for code in ("en", "zh", "ja", "ko")}


def placeholders(text):
    """Those of each form, which are one set if the forms agree."""
    forms = text if isinstance(text, list) else [text]
    return {frozenset(re.findall(r"\{(\w+)\}", form)) for form in forms}


def test_every_language_has_every_key_and_placeholder(texts):
    english = {key: placeholders(text) for key, text in texts["en"].items()}
    assert all(len(sets) == 1 for sets in english.values())
    for code, language in texts.items():
        assert {key: placeholders(text) for key, text in language.items()} == english, code
        assert all(language.values()), code


def test_the_keys_are_those_that_the_page_and_the_api_name(texts):
    sources = [it for it in PAGE.glob("*.js") if not it.name.startswith("text-")]
    code = "".join(file.read_text() for file in sources)
    groups = "|".join({key.split(".")[0] for key in texts["en"] if "." in key})
    named = set(re.findall(rf'"((?:{groups})\.[\w.]+)"', code))
    named |= set(re.findall(r'[>" ]@([\w.-]+)', (PAGE / "index.html").read_text()))
    enums = r"^  ((?:REASON|FOUL|PAUSE|INCIDENT|DECISION|CLOCK_KIND)_\w+) = [1-9]"
    named |= set(re.findall(enums, PROTOS, re.MULTILINE))
    assert named - set(texts["en"]) == set()
    # These are put together from a name that the page or the service has.
    composed = ("lesson.", "rules.", "wish.", "ENDING_")
    assert {key for key in texts["en"] if not key.startswith(composed)} - named == set()


@pytest.mark.parametrize(
    ("locale", "tag", "turn", "ko"),
    [
        ("zh-TW", "zh-CN", "轮到白方", "不能立即回提"),
        ("ja", "ja", "白の手番", "コウはすぐに取り返せません"),
        ("ko-KR", "ko", "백 차례", "패는 바로 되따낼 수 없습니다"),
        ("de", "en", "White to play", "a ko may not be retaken"),
    ],
    ids=["zh", "ja", "ko", "other"],
)
def test_the_browsers_language_is_spoken(visit, service, locale, tag, turn, ko):
    both = visit(service, device=PHONE, locale=locale)
    expect(both.page.locator("html")).to_have_attribute("lang", tag)
    both.part("screen").click()
    expect(both.part("terms")).to_contain_text("9×9")
    both.play(f"{KO} B2")
    expect(both.notice).to_contain_text(ko)
    expect(both.headline).to_have_text(turn)
    assert not re.search(r"@|undefined|\{", both.page.locator("body").text_content())


def test_the_language_is_switched_in_a_game_and_the_timekeeper_follows(visit, service):
    clock = {"clock": "CLOCK_KIND_JAPANESE", "minutes": 0, "periodSeconds": 1, "periods": 100}
    both = visit(service).start("Play on one screen", **clock)
    with both.page.expect_navigation():
        both.page.get_by_label("Language").select_option("ja")
    shown = both.player("黒").locator(".call")
    expect(shown).to_have_text(re.compile(r"1秒、残り\d+回です"))
    assert shown.text_content() in both.page.evaluate("spoken")
    expect(both.new_tab().page.get_by_role("heading", name="囲碁を打つ")).to_be_attached()
