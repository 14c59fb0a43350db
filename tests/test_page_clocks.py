"""The page's clocks and its timekeeper."""

import re

from playwright.sync_api import expect

from browsing import call

pytest_plugins = ["page_fixtures"]


def test_the_seconds_are_read_out_until_muted(visit, service):
    clock = {"clock": "CLOCK_KIND_JAPANESE", "minutes": 0, "periodSeconds": 1, "periods": 100}
    both = visit(service).start("Play on one screen", **clock)
    shown = both.player("Black").locator(".call")
    expect(shown).to_have_text(re.compile(r"1 seconds?: \d+ periods left"))
    assert shown.text_content() in both.page.evaluate("spoken")

    both.page.get_by_label("Read the seconds aloud").uncheck()
    spoken = both.page.evaluate("spoken")
    expect(shown).not_to_have_text(spoken[-1])
    assert both.page.evaluate("spoken") == spoken


def test_each_kind_of_clock_counts_down_into_its_overtime(visit, service):
    page = visit(service).page
    byo_yomi = {"mainSeconds": 60, "periodSeconds": 30, "periods": 3}
    canadian = {"mainSeconds": 60, "periodSeconds": 300, "stones": 25}
    for kind, clock, age, shown in [
        ("ABSOLUTE", {"mainSeconds": 3700}, 10, ["1:01:30", ""]),
        ("ABSOLUTE", {"mainSeconds": 60}, 61, ["0:00", ""]),
        ("FISCHER", {"mainSeconds": 60, "incrementSeconds": 5}, 0.5, ["1:00", "+ 5 s a move"]),
        ("ABSOLUTE", {"mainSeconds": 60, "lagSeconds": 5}, 4, ["1:00", ""]),
        ("ABSOLUTE", {"mainSeconds": 60, "lagSeconds": 5}, 15, ["0:50", ""]),
        ("JAPANESE", byo_yomi, 1, ["0:59", "+ 3 × 0:30"]),
        ("JAPANESE", byo_yomi, 95, ["0:25", "2 periods"]),
        ("CHINESE", byo_yomi, 149, ["0:01", "1 period"]),
        ("CHINESE", byo_yomi, 150, ["0:00", "0 periods"]),
        ("CANADIAN", canadian, 70, ["4:50", "for 25 moves"]),
        ("CANADIAN", canadian, 400, ["0:00", "for 25 moves"]),
    ]:
        given = [clock | {"running": True}, clock | {"kind": f"CLOCK_KIND_{kind}"}, age]
        read = page.evaluate("async (a) => (await import('./clock.js')).readClock(...a)", given)
        assert [read["face"], read["note"]] == shown


def test_a_game_is_lost_on_time(visit, service):
    both = visit(service).start("Play on one screen", clock="CLOCK_KIND_ABSOLUTE", minutes=0.08)
    both.play("E5")
    expect(both.headline).to_have_text("Black wins on time")
    expect(both.player("White").get_by_role("timer")).to_have_text("0:00")


def test_each_seat_has_its_own_clock_or_none(visit, service):
    fischer = {"kind": "CLOCK_KIND_FISCHER", "mainSeconds": 300, "incrementSeconds": 5}
    byo_yomi = {"kind": "CLOCK_KIND_JAPANESE", "mainSeconds": 60, "periodSeconds": 30, "periods": 3}
    watcher = visit(service)
    for second_time, shown in [(byo_yomi, "1:00+ 3 × 0:30"), ({}, "")]:
        settings = {"time": fischer, "secondTime": second_time, "lagSeconds": 60}
        names = {"firstName": "Ann", "secondName": "Bo"}
        game = call(service, "GameService/CreateGame", settings=settings, **names)["game"]
        watcher.open(f"#watch={game['gameId']}")
        expect(watcher.part("terms")).to_contain_text("60 s for lag")
        expect(watcher.player("White").locator(".clock")).to_have_text(shown)
        expect(watcher.player("Black").locator(".clock")).to_have_text("5:00+ 5 s a move")
    expect(watcher.part("terms")).to_contain_text("5:00 + 5 s a move / no clock")
