"""The page's links, tokens and keys, and how it keeps in touch with the server."""

import re

from playwright.sync_api import expect

from browsing import call, take_turns
from serving import FREE_PORT

pytest_plugins = ["page_fixtures"]


def test_a_seat_survives_a_reload_and_a_watcher_has_none(friends, visit, service):
    black, white = friends()
    take_turns([black], "E5")
    expect(white.page).not_to_have_url(re.compile("token"))
    white.page.reload()
    take_turns([white], "C3")
    black.page.get_by_role("link", name="New game").click()
    black.page.get_by_role("link", name="Ann v Bo").click()

    watcher = visit(service)
    watcher.page.goto(black.page.get_by_label("Link for watchers").input_value())
    expect(watcher.headline).to_have_text("Black to play")
    watcher.click("A1")
    take_turns([black], "G7")
    expect(watcher.stone("G7")).to_be_visible()
    expect(watcher.button("Resign")).to_have_count(0)
    assert black.game()["moves"] == ["B E5", "W C3", "B G7"]


def test_an_invitation_is_copied_without_https_and_a_broken_one_seats_nobody(visit, service):
    host = visit(service).start("Invite a friend")
    invitation = host.invitation()
    host.page.evaluate("delete Navigator.prototype.clipboard")
    host.part("invitation").get_by_role("button", name="Copy").click()
    host.page.get_by_role("link", name="New game").click()
    host.page.get_by_text("Settings").click()
    host.page.evaluate("document.querySelector('[name=player]').removeAttribute('maxlength')")
    host.page.get_by_label("Your name").press("ControlOrMeta+v")
    expect(host.page.get_by_label("Your name")).to_have_value(invitation)

    guest = visit(service).join(invitation[:-2], "Bo")
    expect(guest.notice).to_have_text("This invitation is not valid.")
    assert guest.game()["game"]["phase"] == "PHASE_SEATING"


def test_an_invitation_that_has_been_used_gives_no_seat(visit, service):
    host = visit(service).start("Invite a friend")
    invitation = host.invitation()
    guest = visit(service).join(invitation, "Bo")
    take_turns([host], "E5")

    later = host.new_tab()
    later.page.goto(invitation)
    expect(later.notice).to_contain_text("has been used")
    expect(later.button("Resign")).to_have_count(0)

    # The guest comes back by the same link, and moves to another device by a new one.
    again, phone = guest.new_tab(), visit(service)
    again.page.goto(invitation)
    expect(again.button("Resign")).to_be_visible()
    own = again.page.get_by_label("Your seat").input_value()
    phone.page.goto(own.replace("#seat=", "#guest="))
    expect(phone.notice).to_contain_text("has been used")
    phone.page.goto(own)
    expect(phone.notice).to_contain_text("can play this seat too")
    expect(phone.button("Resign")).to_be_visible()
    take_turns([phone], "C3")
    assert host.game()["game"]["settings"]["noReferee"]


def test_either_seat_of_a_game_from_the_api_has_a_link(visit, service):
    created = call(service, "GameService/CreateGame", settings={"size": 9}, secondName="Bo")
    game_id = created["game"]["gameId"]
    first, second = (f"#seat={game_id}&token={created[it]}" for it in ("firstToken", "secondToken"))
    white = visit(service, second)
    expect(white.headline).to_have_text("Waiting for the players")
    black = visit(service).join(first, "Ann")
    take_turns([black, white], "E5 C3")
    expect(black.page).not_to_have_url(re.compile("token"))
    take_turns([visit(service, black.link("Your seat"))], "G7")

    for wrong in (first[:-2], first.replace("#seat", "#referee")):
        stranger = visit(service, wrong)
        expect(stranger.notice).to_contain_text("not valid")
        expect(stranger.part("controls").get_by_role("button")).to_have_text(["Download SGF"])
    assert black.game()["moves"] == ["B E5", "W C3", "B G7"]


def test_every_one_of_many_tabs_can_move_and_hears_its_opponent(friends):
    black, white = friends()
    for _ in range(7):
        tab = black.new_tab().start("Play on one screen")
        tab.play("E5")
        expect(tab.stone("E5")).to_be_visible()
    take_turns([black], "E5")
    for _ in range(3):
        black.new_tab().start("Play on one screen")
    take_turns([white, black], "C3 G7")
    assert black.game()["moves"] == ["B E5", "W C3", "B G7"]


def test_a_move_that_is_stuck_is_shown_and_sent_again(visit, service):
    both, sent = visit(service).start("Play on one screen"), []

    def hold_the_first(route):
        sent.append(route.request.post_data_json["requestId"])
        if len(sent) > 1:
            expect(both.part("connection")).to_be_visible()
            route.continue_()

    both.page.route("**/Play", hold_the_first)
    both.play("E5")
    expect(both.stone("E5")).to_be_visible()
    assert sent == [sent[0]] * 2


def test_with_keys_a_game_is_started_by_one_and_joined_and_reviewed_without(visit, start_server):
    key = "the-operators-0123456789"
    server = start_server("--api-keys", key)
    host = visit(server)
    for typed, note in [("wrong", "needs a key"), (f" {key} ", "not valid")]:
        expect(host.part("locked")).to_contain_text(note)
        host.page.get_by_label("Key").fill(typed)
        with host.page.expect_navigation():
            host.button("Use it").click()
    guest = visit(server).join(host.start("Invite a friend").invitation(), "Bo")
    take_turns([host, guest], "E5 pass pass")
    for player in (host, guest):
        player.press("Accept")
    guest.press("Review")
    expect(guest.headline).to_have_text("Move 3 of 3")


def test_play_goes_on_after_the_server_restarts(visit, start_server, tmp_path):
    database = ("--db", tmp_path / "restarted.db")
    first = start_server(*database)
    both = visit(first).start("Play on one screen")
    both.play("E5")
    first.process.kill()
    first.exit_status()
    expect(both.part("connection")).to_be_visible()

    same_port = ("--listen", first.address, "--metrics", FREE_PORT, "--log-json")
    start_server(*database, base=same_port)
    expect(both.part("connection")).to_be_hidden()
    both.play("C3")
    # Only the stream brings the events that are announced.
    expect(both.part("announcer")).to_contain_text("White plays C3.")
    assert both.game()["moves"] == ["B E5", "W C3"]
