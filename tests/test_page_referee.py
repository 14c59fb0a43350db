"""A game that is refereed on the page, by clicks."""

import re

import pytest
from playwright.sync_api import expect

from browsing import DESKTOP, FIVE, MARKUP, PHONE, WALLS, call, mark, take_turns

pytest_plugins = ["page_fixtures"]


@pytest.fixture
def refereed(visit, service):
    """Makes a game through the API, and returns its referee and Black, each come by a link."""

    def start(moves="", device=DESKTOP, **settings):
        request = {"firstName": "Ann", "secondName": "Bo", "settings": settings}
        position = {"size": 5, "komi": 0.5, "moves": moves.split()}
        created = call(service, "GameService/CreateGame", start=position, **request)
        game_id = created["game"]["gameId"]
        referee = visit(service, f"#referee={game_id}&token={created['refereeToken']}", device)
        black = visit(service, f"#seat={game_id}&token={created['firstToken']}")
        expect(referee.part("role")).to_be_visible()
        return referee, black

    return start


def test_a_game_is_refereed_from_its_links_to_a_corrected_result(visit, service):
    referee = visit(service).start("Referee a game", **FIVE, tournament=True)
    black = visit(service).join(referee.link("Link for player 1"), "Ann")
    white = visit(service).join(referee.link("Link for player 2"), "Bo")
    referee = visit(service, referee.link("Link for the referee"))
    take_turns([black], "C3")

    referee.press("Suspend")
    expect(white.detail).to_contain_text("Only the referee can reopen it")
    expect(white.button("Reopen")).to_have_count(0)
    referee.press("Reopen")
    referee.press("Adjourn")
    expect(white.headline).to_have_text("White to seal a move")
    white.play("D2")
    expect(referee.headline).to_have_text("Adjourned")
    referee.press("Reopen")
    expect(black.stone("D2")).to_be_visible()

    referee.press("Give a ruling")
    referee.submit(incident="INCIDENT_MOVED_STONE", against=0, reason="C3 slid")
    expect(black.player("Black")).to_contain_text("1 warning")
    black.press("Appeal")
    black.submit(reason=MARKUP)
    expect(referee.part("minutes")).to_contain_text(f"Black appeals against item 1. “{MARKUP}”")
    referee.press("Answer the appeal")
    referee.submit(decision="DECISION_PARDON", against=0)
    expect(black.player("Black")).not_to_contain_text("warning")
    expect(referee.button("Answer the appeal")).to_have_count(0)

    referee.press("Give a ruling")
    referee.submit(incident="INCIDENT_BOARD_UPSET", onPurpose=True, against=1)
    referee.confirm()
    expect(white.headline).to_have_text("Black wins by forfeit")
    referee.press("Correct the result")
    referee.submit(winner="W", margin=2.5, reason="It was the cat")
    for player in (black, white):
        expect(player.headline).to_have_text("White wins by 2.5 points")


def test_stones_are_put_right_and_a_refused_ruling_says_why(refereed):
    referee, black = refereed("C3 D2", PHONE)
    referee.press("Give a ruling")
    referee.submit(incident="INCIDENT_DROPPED_STONE", against=0)
    expect(referee.part("form").get_by_role("alert")).to_contain_text("not a stone of that player")
    assert not referee.scrolls_sideways()
    referee.submit(against=1)
    expect(black.headline).to_have_text("White to play")

    referee.press("Give a ruling")
    referee.page.get_by_label("What happened").select_option("INCIDENT_DISPLACED_STONE")
    referee.page.get_by_label("Decision").select_option("DECISION_LEAVE")
    referee.play("C3 C4")
    referee.submit()
    expect(black.stone("C4")).to_be_visible()
    expect(black.stone("C3")).to_have_count(0)


def test_the_referee_marks_dead_stones_and_rules_the_count(refereed):
    referee, black = refereed(f"{WALLS} pass pass")
    mark(black, "A3", dead=False)
    expect(referee.stone("A3")).to_have_class("stone white")
    mark(referee, "A3", dead=True)
    referee.press("Rule the count")
    referee.confirm()
    expect(black.headline).to_have_text("Black wins by 4.5 points")

    black.part("minutes").get_by_role("button", name="Appeal").last.click()
    black.submit(reason="More")
    referee.press("Answer the appeal")
    referee.submit()
    expect(black.part("minutes")).to_contain_text("Ruling (appeal): appeal rejected.")


def test_a_clock_is_adjusted_and_a_game_that_was_lost_on_time_goes_on(refereed):
    referee, black = refereed(time={"kind": "CLOCK_KIND_ABSOLUTE", "mainSeconds": 600})
    take_turns([black], "C3")
    referee.press("Adjust a clock")
    referee.submit(seat=0, change="set", minutes=2, seconds=30)
    expect(black.player("Black").get_by_role("timer")).to_have_text("2:30")
    referee.press("Adjust a clock")
    referee.submit(seat=0, change="take")
    expect(black.part("minutes")).to_contain_text("clock loses 1:00.")
    referee.press("Adjust a clock")
    referee.submit(seat=1, change="set", minutes=0, seconds=1)
    expect(black.headline).to_have_text("Black wins on time")

    referee.press("Continue the game")
    referee.submit(minutes=5, reason="The network failed")
    expect(black.headline).to_have_text("White to play")
    expect(black.notice).to_contain_text("The loss on time is withdrawn")
    expect(black.player("White").get_by_role("timer")).to_have_text(re.compile("^[45]:"))


def test_a_player_who_never_came_is_forfeited(visit, service):
    referee = visit(service).start("Referee a game", colors="COLOR_CHOICE_NIGIRI")
    present = visit(service).join(referee.link("Link for player 1"), "Ann")
    referee.press("Give a ruling")
    referee.submit(decision="DECISION_LOSS", against=1, reason="Absent")
    referee.confirm()
    expect(present.headline).to_have_text("Black wins by forfeit")
    expect(present.player("Black")).to_contain_text("Ann")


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
