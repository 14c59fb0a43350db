"""The engine's review of a game, on the page."""

import json
import re

from playwright.sync_api import expect

from browsing import (
    PHONE,
    WALLS,
    call,
    mark,
)
from sample_games import sgf

pytest_plugins = ["page_fixtures"]

# Black's third move, in the very corner, throws the game away.
MOVES = ["E5", "C4", "G4", "C6", "A1", "G6", "E7", "F5"]
RECORD = sgf(9, MOVES, "KM[7.5]RU[Chinese]").encode()
KEY = "the-operators-0123456789"


def reviewed(reader, record=RECORD):
    reader.drop("game.sgf", record)
    expect(reader.part("progress")).to_contain_text("Reviewed by")
    return reader


def test_a_game_is_reviewed_by_clicks(visit, service_with_engine):
    reader = reviewed(visit(service_with_engine))
    model = call(reader.server, "EngineService/Analyze", game={}, visits=1, builtIn=True)["model"]
    expect(reader.part("progress")).to_contain_text(model)
    assert reader.part("graph").locator(".lead").get_attribute("d").count("L") == len(MOVES)

    reader.part("worst-black").get_by_role("button", name="Move 5: A1").click()
    expect(reader.headline).to_have_text("Move 5 of 8")
    expect(reader.part("judgement")).to_contain_text("Black A1 loses")
    expect(reader.part("lead")).to_contain_text("White leads by")
    expect(reader.marks("better")).to_have_count(1)
    expect(reader.marks("next")).to_have_count(1)

    best = reader.part("instead").text_content().removeprefix("Better: ")
    reader.press(f"Better: {best}")
    expect(reader.stone(best)).to_have_class("stone black")
    expect(reader.stone("A1")).to_have_count(0)
    reader.press("Back to the game")
    expect(reader.headline).to_have_text("Move 5 of 8")

    reader.click("J9")
    expect(reader.headline).to_have_text("Trying move 6")
    expect(reader.part("judgement")).to_contain_text("White J9 loses")
    expect(reader.part("graph").locator(".variation")).to_have_count(1)

    graph = reader.part("graph").locator("svg").bounding_box()
    reader.page.mouse.click(graph["x"] + graph["width"] / 4, graph["y"] + 20)
    expect(reader.headline).to_have_text("Move 2 of 8")
    expect(reader.marks("ownership")).to_have_count(0)
    reader.page.get_by_label("Show who owns what").check()
    expect(reader.marks("ownership").first).to_be_attached()
    reader.page.get_by_label("Show the best moves").uncheck()
    expect(reader.marks("next")).to_have_count(0)


def test_count_is_an_estimate_in_mid_game_and_exact_at_the_end(visit, service_with_engine):
    record = sgf(5, [*WALLS.split(), "pass", "pass"], "KM[0.5]RU[Chinese]").encode()
    reader = reviewed(visit(service_with_engine), record)
    reader.press("Count")
    mark(reader, "A3", dead=True)
    expect(reader.part("count")).to_contain_text("Black wins by 4.5 points")

    reader.page.get_by_role("slider").fill("3")
    expect(reader.headline).to_have_text("Move 3 of 15")
    reader.press("Count")
    expect(reader.part("count")).to_contain_text(re.compile(r"Estimate: \w+ leads by"))
    expect(reader.part("count")).not_to_contain_text("wins")
    expect(reader.marks("ownership").first).to_be_attached()
    expect(reader.marks("territory")).to_have_count(0)


def test_a_broken_review_goes_on_where_it_broke_and_shows_its_warnings(visit, service_with_engine):
    reader, starts = visit(service_with_engine), []

    def break_off(route):
        first = route.request.post_data_json["fromMove"]
        starts.append(first)
        moves = [
            {"move": {"moveNumber": it}} for it in range(first, min(first + 5, len(MOVES) + 1))
        ]
        answers = [{"warnings": ["it was not trained for this board"], "moveCount": 8}, *moves]
        route.fulfill(body="".join(json.dumps(it | {"model": "m"}) + "\n" for it in answers))

    reader.page.route("**/Review", break_off)
    reviewed(reader)
    # The position that is shown is asked for ahead of its turn.
    assert [first for first in starts if first != len(MOVES)] == [0, 5]
    expect(reader.part("model-warnings")).to_have_text("It was not trained for this board.")


def test_leaving_the_screen_cancels_the_review(visit, service_with_engine):
    reader = visit(service_with_engine)
    reader.page.route("**/Review", lambda _: None)
    with reader.page.expect_request("**/Review") as asked:
        reader.drop("game.sgf", RECORD)
    with reader.page.expect_event("requestfailed", lambda request: request == asked.value):
        reader.page.get_by_role("link", name="New game").click()


def test_without_a_key_a_game_is_stepped_through_but_not_estimated(visit, start_server, engine_url):
    server = start_server("--engine", engine_url, "--api-keys", KEY)
    request = server.protos.CreateGameRequest(
        start={"size": 9, "moves": MOVES}, first_name="Ann", second_name="Bo"
    )
    game = server.games.CreateGame(request, metadata=[("x-api-key", KEY)]).game
    reader = visit(server, f"#review={game.game_id}")
    expect(reader.part("lack")).to_contain_text("engine needs a key")
    expect(reader.part("graph")).to_be_hidden()
    reader.play("B8")
    expect(reader.headline).to_have_text("Trying move 9")
    reader.press("Count")
    expect(reader.part("count")).to_contain_text("only an engine can say who leads")


def test_a_review_fits_a_phone(visit, service_with_engine):
    phone = reviewed(visit(service_with_engine, device=PHONE))
    expect(phone.part("graph")).to_be_in_viewport(ratio=1)
    assert not phone.scrolls_sideways()
