"""The page that is built into `tianyuan serve`, played in Chromium.

Every test also fails on an error in the console, which is where a breach of the content security
policy shows, and on a request that has a query or leaves the page's origin.
"""

import itertools
import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import DESKTOP, PHONE, Visitor, call
from programs import Background, binary, need
from sample_games import BEFORE_DAME
from serving import FLAGS, FREE_PORT

# Black has the three columns on the left, and White the two on the right, less a stone on A3.
WALLS = "C1 D1 C2 D2 C3 D3 C4 D4 C5 D5 B2 A3 B4"
WALLS_SGF = "(;SZ[5]KM[0.5]RU[Chinese]PB[{}];B[ce];W[de];B[cd];W[dd];B[cc];W[dc];B[cb];W[db]"
WALLS_SGF += ";B[ca];W[da];B[bd];W[ac];B[bb]{})"
# Black has just taken a ko on B2, by playing C2.
KO = "B3 C3 A2 D2 B1 C1 E5 B2 C2"
FIVE = {"size": "", "width": 5, "height": 5, "komi": 0.5}
MARKUP = "<script>alert(1)</script><img src=x>"


@pytest.fixture(scope="module")
def browser():
    chromium = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])


@pytest.fixture
def service(start_server):
    return start_server()


@pytest.fixture
def service_with_engine(start_server, tmp_path):
    with Background([binary("tianyuan-selfplay"), "serve", *FLAGS], tmp_path / "engine") as engine:
        where = json.loads(engine.wait_for_output(re.compile(r'.*"serving".*'))[0])
        yield start_server("--engine", f"http://{where['grpc']}")


@pytest.fixture
def visit(browser, request):
    """Opens a server's page in a new browser."""
    # Set up first, so that the servers outlive a page that is still fetching its icon.
    request.getfixturevalue("start_server")
    visitors = []

    def open_page(server, device=DESKTOP):
        visitors.append(visitor := Visitor(browser, server, device))
        visitor.page.goto(visitor.origin)
        return visitor

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def friends(visit, service):
    """Starts a game by link, and returns the host and the guest."""

    def start(**settings):
        host = visit(service).start("Invite a friend", **{"player": "Ann"} | settings)
        return host, visit(service).join(host.invitation(), "Bo")

    return start


def take_turns(players, moves):
    for player, move in zip(itertools.cycle(players), moves.split()):
        expect(player.headline).to_have_text("Your move")
        player.play(move)


def mark(visitor, stone, *, dead):
    """Taps a stone unless it is already so, since the proposal is the estimator's business."""
    expect(visitor.detail).to_contain_text("Tap a chain")
    if ("dead" in visitor.stone(stone).get_attribute("class")) != dead:
        visitor.click(stone)
    expect(visitor.stone(stone)).to_have_class(re.compile("dead$" if dead else "(black|white)$"))
    visitor.settle()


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


def test_a_whole_game_against_the_net_ends_in_an_agreed_count(visit, service_with_engine):
    human = visit(service_with_engine)
    human.page.get_by_label("Strength").select_option("1")
    # With more komi than the board has points, the net has no reason to resign.
    human.start("Play the net", **FIVE | {"komi": 25.5})
    for turn in range(200):
        expect(human.headline).to_have_text(re.compile("Your move|Counting"))
        if human.headline.text_content() == "Counting":
            break
        legal = call(human.server, "RulesService/ListLegalMoves", game=human.game()["record"])
        human.play(legal["moves"][len(legal["moves"]) // 2] if turn < 6 else "pass")

    human.press("Accept")
    expect(human.headline).to_contain_text("White wins by")
    played = human.game()
    assert played["game"]["ending"] == "ENDING_COUNT"
    assert any(re.fullmatch(r"W [A-E]\d", move) for move in played["moves"])


def test_the_net_consents_to_an_undo_and_a_suspension(visit, service_with_engine):
    human = visit(service_with_engine).start("Play the net")
    human.play("E5")
    expect(human.detail).to_contain_text("Move 2: White")
    human.press("Undo")
    expect(human.marks("stone[data-stone]")).to_have_count(0)
    human.press("Suspend")
    human.press("Reopen")
    expect(human.headline).to_have_text("Your move")


def test_the_net_accepts_no_false_marking(visit, service_with_engine):
    human, replies = visit(service_with_engine), iter([*WALLS.split()[1::2], "pass"])
    human.page.route("**/ChooseMove", lambda route: route.fulfill(json={"move": next(replies)}))
    human.start("Play the net", **FIVE)
    take_turns([human], " ".join([*WALLS.split()[::2], "pass"]))
    expect(human.detail).to_contain_text("White has accepted")

    mark(human, "D3", dead=True)
    expect(human.notice).to_contain_text(re.compile(r"The net holds that D\d is alive"))
    human.press("Accept")
    expect(human.detail).to_contain_text("Black has accepted")
    mark(human, "D3", dead=False)
    # A change in its own favour needs no thought.
    mark(human, "A3", dead=False)
    expect(human.detail).to_contain_text("White has accepted")
    human.press("Accept")
    expect(human.headline).to_contain_text("White wins")


def test_the_nets_clock_does_not_run_while_its_engine_is_away(visit, service_with_engine):
    human = visit(service_with_engine)
    human.page.route("**/ChooseMove", lambda route: route.abort())
    human.start("Play the net", clock="CLOCK_KIND_ABSOLUTE", minutes=1)
    human.play("E5")
    expect(human.notice).to_contain_text("The net cannot move")
    assert human.game()["game"]["players"][1]["clock"] == {"mainSeconds": 60}
    human.page.unroute("**/ChooseMove")
    expect(human.headline).to_have_text("Your move")


def test_the_net_places_a_handicap_and_a_model_in_training_is_on_offer(visit, service_with_engine):
    def analyze(route):
        steps = "9000" if route.request.post_data_json["builtIn"] else "120"
        route.fulfill(json={"analysis": {"modelSteps": steps}})

    human = visit(service_with_engine)
    expect(human.part("net")).to_be_enabled()
    expect(human.page.get_by_label("Opponent")).to_be_hidden()
    human.page.route("**/Analyze", analyze)
    human.page.reload()
    human.page.get_by_label("Opponent").select_option(label="In training (step 120)")
    with human.page.expect_request("**/ChooseMove") as asked:
        human.start("Play the net", handicap=3, colors="COLOR_CHOICE_FIRST_IS_WHITE")
    assert asked.value.post_data_json["builtIn"] is False
    expect(human.headline).to_have_text("Your move")
    expect(human.marks("stone.black[data-stone]")).to_have_count(3)


def test_one_screen_is_played_by_keyboard_alone(visit, service):
    both = visit(service)
    expect(both.part("net-note")).to_have_text("This server has no engine.")
    for _ in range(5):
        both.page.keyboard.press("Tab")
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


def test_a_watcher_sees_the_referees_warning_and_a_changed_result(visit, service):
    names = {"firstName": "Ann", "secondName": "Bo"}
    created = call(service, "GameService/CreateGame", settings={"tournament": True}, **names)
    game_id, watcher = created["game"]["gameId"], visit(service)
    watcher.page.goto(f"{watcher.origin}/#watch={game_id}")
    referee = {"gameId": game_id, "role": "ROLE_REFEREE", "token": created["refereeToken"]}
    ruling = {"number": 1, "incident": "INCIDENT_MOVED_STONE", "against": "COLOR_BLACK"}
    call(service, "GameService/Rule", ruling=ruling | {"reason": MARKUP}, **referee)
    expect(watcher.part("minutes")).to_contain_text(f"warning for Black. “{MARKUP}”")
    expect(watcher.player("Black")).to_contain_text("1 warning")

    for number, result, shown in [(2, "B+R", "Black wins by resignation"), (3, "0", "A draw")]:
        ruling = {"number": number, "incident": "INCIDENT_OTHER", "reason": "so", "result": result}
        call(service, "GameService/Rule", ruling=ruling, **referee)
        expect(watcher.headline).to_have_text(shown)

    call(service, "GameService/DeleteGame", **referee)
    expect(watcher.part("trouble")).to_have_text("This server has no such game.")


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
    black.button("Keep playing").click()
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


def test_a_right_guess_at_nigiri_takes_black(friends):
    host, guest = friends(colors="COLOR_CHOICE_NIGIRI")
    host.page.get_by_label("Stones to hide").fill("7")
    host.press("Hide them")
    guest.press("Odd")
    expect(host.notice).to_have_text("Nigiri: 7 stones, so Bo takes Black.")
    expect(guest.headline).to_have_text("Your move")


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


def test_a_collection_is_leafed_through_and_its_games_are_finished(visit, service):
    reader = visit(service)
    reader.drop("three.sgf", f"(;SZ[9];B[ee])(;SZ[9];B ee){BEFORE_DAME}".encode())
    expect(reader.part("terms")).to_contain_text("Game 1 of 3")
    reader.button("Count").click()
    expect(reader.part("count").locator("> *").first).to_contain_text("This game is unfinished")
    expect(reader.part("count").locator(".result")).to_have_count(1)

    reader.button("Next game").click()
    expect(reader.part("terms")).to_contain_text("Game 3 of 3")
    expect(reader.part("warnings")).to_contain_text("Skipped game 2 of 3")
    reader.button("Count").click()
    expect(reader.part("count")).to_contain_text("B E1, W G1")
    expect(reader.part("board").locator(".number")).to_have_text(["1", "2"])


def test_a_dropped_file_is_stepped_through_checked_and_counted(visit, service):
    reader = visit(service)
    sgf = WALLS_SGF.format("吴清源", ";W[cc];B[aa]").replace("(;", "(;CA[GB2312]")
    reader.drop("walls.sgf", sgf.encode("gb2312"))
    expect(reader.player("Black")).to_contain_text("吴清源")
    expect(reader.part("verdict")).to_contain_text("Move 14 (White C3) is illegal: the point")

    reader.type_keys("Home ArrowRight ArrowRight")
    expect(reader.headline).to_have_text("Move 2 of 15")
    expect(reader.marks("stone")).to_have_count(2)
    reader.page.get_by_role("slider").fill("5")
    reader.press("Previous move")
    expect(reader.headline).to_have_text("Move 4 of 15")
    reader.press("Go to the illegal move")
    expect(reader.headline).to_have_text("Move 13 of 15")
    expect(reader.marks("refused")).to_have_count(1)

    reader.press("Count")
    mark(reader, "A3", dead=False)
    expect(reader.part("count")).to_contain_text("White wins")
    mark(reader, "A3", dead=True)
    expect(reader.part("count")).to_contain_text("Black wins by 4.5 points")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b" " * 3_000_001, "over the limit of 3 MB"),
        (b"", "is empty"),
        (b"hello", "cannot be opened"),
    ],
    ids=["large", "empty", "prose"],
)
def test_a_file_that_is_no_game_is_refused(visit, service, content, reason):
    reader = visit(service)
    with reader.page.expect_file_chooser() as chooser:
        reader.button("Open SGF").click()
    chooser.value.set_files({"name": "a.sgf", "mimeType": "text/plain", "buffer": content})
    expect(reader.part("trouble")).to_contain_text(reason)
    expect(reader.part("screen")).to_be_visible()


def test_a_phone_aims_before_it_plays_and_never_scrolls_sideways(visit, service):
    phone = visit(service, PHONE)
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


def test_star_points_are_where_the_rules_put_them(visit, service):
    reader = visit(service)
    for size, stars in [("5", 0), ("7", 4), ("9", 5), ("10", 4), ("19", 9), ("19:9", 5)]:
        reader.drop(f"{size}.sgf", f"(;SZ[{size}])".encode())
        expect(reader.part("terms")).to_contain_text(f"{size}.sgf")
        expect(reader.marks("star")).to_have_count(stars)
