"""Games between people, played on the page in Chromium."""

import re

from playwright.sync_api import expect

from browsing import FIVE, KO, MARKUP, PHONE, WALLS, WALLS_SGF, mark, take_turns

pytest_plugins = ["page_fixtures"]


def test_two_browsers_play_a_whole_game_to_an_agreed_count(friends):
    black, white = friends(**FIVE)
    take_turns([black, white], f"{WALLS} pass pass")

    # A change withdraws an acceptance.
    mark(white, "A3", dead=False)
    white.press("Accept")
    expect(black.detail).to_contain_text("White has accepted")
    mark(black, "A3", dead=True)
    expect(white.detail).not_to_contain_text("accepted")
    expect(white.part("count")).to_contain_text("Black wins by 4.5 points")
    expect(white.marks("territory.black")).to_have_count(8)
    expect(white.marks("territory.white")).to_have_count(5)
    black.press("Accept")
    white.press("Accept")

    for player in (black, white):
        expect(player.headline).to_have_text("Black wins by 4.5 points")
        expect(player.part("count")).to_contain_text("In stones")
    game = black.game()["game"]
    assert (game["result"], game["ending"]) == ("B+4.5", "ENDING_COUNT")
    sgf = white.download()
    assert all(part in sgf for part in ["PB[Ann]", "PW[Bo]", "RE[B+4.5]", ";B[ce]"])
    white.press("Review")
    expect(white.headline).to_have_text("Move 15 of 15")


def test_one_screen_is_played_by_keyboard_alone(visit, service):
    both = visit(service)
    expect(both.part("net-note")).to_have_text("This server has no engine.")
    both.type_keys("Tab " * 7)
    expect(both.part("screen")).to_be_focused()
    both.page.keyboard.press("Enter")
    expect(both.headline).to_have_text("Black to play")

    both.type_keys("ArrowUp Enter ArrowLeft ArrowLeft Space u ArrowDown Enter")
    expect(both.part("announcer")).to_contain_text("White plays C5.")
    assert both.game()["moves"] == ["B E6", "W C5"]
    both.type_keys("p p")
    expect(both.button("Black accepts")).to_be_enabled()
    both.type_keys("a a")
    expect(both.detail).to_have_text("The game is over, after 4 moves.")


def test_a_refused_ko_shows_its_reason(visit, service):
    both = visit(service).start("Play on one screen")
    both.play(f"{KO} B2")
    expect(both.notice).to_contain_text(re.compile(r"\bko\b"))
    expect(both.marks("culprit")).to_have_count(1)
    expect(both.player("Black")).to_contain_text("1 prisoner")
    expect(both.headline).to_have_text("White to play")
    both.play("G7")
    expect(both.notice).to_be_empty()


def test_a_double_click_passes_once(visit, service):
    both = visit(service).start("Play on one screen")
    both.button("Pass").dblclick(delay=100)
    both.play("E5")
    assert both.game()["moves"] == ["B pass", "W E5"]


def test_in_a_tournament_the_ko_is_a_foul_and_a_move_can_be_sealed(visit, service):
    both = visit(service).start("Play on one screen", tournament=True)
    expect(both.part("terms")).to_contain_text("Chinese Tournament rules")
    both.play(f"{KO} B2")
    expect(both.part("minutes")).to_contain_text("Foul: White B2 retakes a ko at once")
    expect(both.headline).to_have_text("Black to play")

    both.press("Adjourn")
    expect(both.headline).to_have_text("Black to seal a move")
    both.play("G7")
    expect(both.headline).to_have_text("Adjourned")
    expect(both.stone("G7")).to_have_count(0)
    both.press("Reopen")
    expect(both.stone("G7")).to_be_visible()


def test_undo_needs_consent_and_resigning_needs_confirming(friends):
    black, white = friends()
    take_turns([black], "E5")
    black.click("C3")
    expect(black.notice).to_have_text("It is not your turn.")
    black.press("Undo")
    white.press("Decline")
    expect(black.notice).to_have_text("White declines the undo.")
    black.press("Undo")
    white.press("Allow")
    expect(black.stone("E5")).to_have_count(0)

    take_turns([black, white], "pass pass")
    white.press("Play on")
    expect(black.notice).to_have_text("White chose to play on.")
    black.press("Resign")
    black.button("Cancel").click()
    black.play("D4")
    black.press("Resign")
    black.page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(white.headline).to_have_text("White wins by resignation")


def test_a_name_that_looks_like_markup_stays_text(visit, service):
    host = visit(service).start("Invite a friend", player=MARKUP)
    guest = visit(service).join(host.invitation(), MARKUP)
    for player, color in [(host, "White"), (guest, "Black")]:
        expect(player.player(color)).to_contain_text(MARKUP)
        expect(player.page.locator("main script, main img")).to_have_count(0)
    host.page.get_by_role("link", name="New game").click()
    expect(host.part("games")).to_contain_text(f"{MARKUP} v {MARKUP}")
    host.drop(f"{MARKUP}.sgf", WALLS_SGF.format(MARKUP, "").encode())
    expect(host.player("Black")).to_contain_text(MARKUP)
    expect(host.page.locator("main script, main img")).to_have_count(0)


def test_a_right_guess_at_nigiri_takes_black(friends):
    host, guest = friends(colors="COLOR_CHOICE_NIGIRI")
    host.page.get_by_label("Stones to hide").fill("7")
    host.press("Hide them")
    guest.press("Odd")
    expect(host.notice).to_have_text("Nigiri: 7 stones, so Bo takes Black.")
    expect(guest.headline).to_have_text("Your move")


def test_a_phone_aims_before_it_plays_and_never_scrolls_sideways(visit, service):
    phone = visit(service, device=PHONE)
    phone.page.get_by_text("Settings").click()
    assert not phone.scrolls_sideways()
    phone.page.get_by_text("Settings").click()
    phone.start("Play on one screen", player="W" * 64, size=19, clock="CLOCK_KIND_CANADIAN")
    for point in ("Q17", "Q16"):
        phone.point(point).tap()
    expect(phone.marks("ghost")).to_be_visible()
    assert "moves" not in phone.game()
    phone.point("Q16").tap()
    expect(phone.stone("Q16")).to_be_visible()
    assert not phone.scrolls_sideways()

    phone.play("pass pass")
    expect(phone.part("count")).to_contain_text("As it stands: B+353.5")
    for size in [(390, 844), (360, 560), (740, 340)]:
        phone.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        phone.page.evaluate("scrollTo(0, 0)")
        expect(phone.button("Black accepts").or_(phone.button("White accepts"))).to_be_in_viewport(
            ratio=1
        )
    assert not phone.scrolls_sideways()
    phone.drop("w" * 80, b"(;SZ[25:2];B[aa])")
    expect(phone.headline).to_have_text("Move 1 of 1")
    assert not phone.scrolls_sideways()
