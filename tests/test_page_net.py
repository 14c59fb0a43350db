"""Games on the page against a seat that the service plays with its engine."""

import re

from playwright.sync_api import expect

from browsing import FIVE, WALLS, call, mark, running_engine
from programs import wait_for

pytest_plugins = ["page_fixtures"]


def test_a_whole_game_against_the_net_ends_in_an_agreed_count(visit, service_with_engine):
    human = visit(service_with_engine)
    human.page.get_by_label("Level").select_option("1")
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
    assert played["game"]["settings"]["secondEngine"] == {"level": 1, "builtIn": True}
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
    start = {"size": 5, "komi": 0.5, "moves": [*WALLS.split(), "pass", "pass"]}
    request = {"settings": {"secondEngine": {"level": 6}}, "start": start, "firstName": "Ann"}
    created = call(service_with_engine, "GameService/CreateGame", **request)
    link = f"#seat={created['game']['gameId']}&token={created['firstToken']}"
    human = visit(service_with_engine, link)
    expect(human.detail).to_contain_text("White has accepted")

    human.click("D3")
    expect(human.notice).to_contain_text(re.compile(r"The net holds that D\d is alive"))
    expect(human.stone("D3")).to_have_class("stone white")
    # A change in its own favour needs no thought.
    mark(human, "A3", dead=False)
    expect(human.detail).to_contain_text("White has accepted")
    human.press("Accept")
    expect(human.headline).to_contain_text("White wins")


def test_the_net_has_no_clock_and_is_missed_when_its_engine_is_away(visit, start_server, tmp_path):
    with running_engine(tmp_path / "engine") as url:
        human = visit(start_server("--engine", url))
        human.page.clock.install()
        human.start("Play the net", clock="CLOCK_KIND_ABSOLUTE", minutes=1)
    human.play("E5")
    expect(human.headline).to_have_text("The net is thinking…")
    expect(human.player("White").locator(".clock")).to_be_empty()

    def is_missed():
        human.page.clock.fast_forward(30_000)
        return "engine is busy or away" in human.part("deadline").text_content()

    wait_for(is_missed, "a word about the engine")


def test_the_net_places_a_handicap_and_a_second_model_is_on_offer(visit, service_with_engine):
    def analyze(route):
        route.fulfill(
            json={"model": "shipped" if route.request.post_data_json["builtIn"] else "new"}
        )

    human = visit(service_with_engine)
    expect(human.part("net")).to_be_enabled()
    expect(human.page.get_by_label("Model")).to_be_hidden()
    human.page.route("**/Analyze", analyze)
    human.page.reload()
    human.page.get_by_label("Model").select_option(label="new")
    human.start("Play the net", handicap=3, colors="COLOR_CHOICE_FIRST_IS_WHITE")
    expect(human.headline).to_have_text("Your move")
    expect(human.marks("stone.black[data-stone]")).to_have_count(3)
    assert human.game()["game"]["settings"]["secondEngine"] == {"level": 3}


def test_the_net_guesses_at_nigiri(visit, service_with_engine):
    human = visit(service_with_engine).start("Play the net", colors="COLOR_CHOICE_NIGIRI")
    human.page.get_by_label("Stones to hide").fill("7")
    human.press("Hide them")
    expect(human.headline).to_have_text("Your move")
