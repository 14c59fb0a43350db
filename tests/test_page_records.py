"""Game records in the page's viewer, on a server with no engine."""

import pytest
from playwright.sync_api import expect

from browsing import KO, MARKUP, WALLS_SGF, mark
from sample_games import BEFORE_DAME, sgf

pytest_plugins = ["page_fixtures"]

TREE = f"""(;SZ[9]PB[Ann]BR[3d]EV[Club night];B[ee]C[{MARKUP}]LB[cc:A]TR[ee]
(;W[gc];B[gg])
(;W[cc]C[The other corner.];B[cg])
(;W[ce];B[ce]))"""


def test_a_collection_is_leafed_through_and_its_games_are_finished(visit, service):
    reader = visit(service)
    reader.drop("three.sgf", f"(;SZ[9];B[ee])(;SZ[9];B ee){BEFORE_DAME}".encode())
    expect(reader.part("terms")).to_contain_text("Game 1 of 3")
    reader.button("Count").click()
    expect(reader.part("count")).to_contain_text("only an engine can say who leads")
    expect(reader.part("count").locator(".result")).to_have_count(0)
    expect(reader.part("lack")).to_have_text("This server has no engine. So there is no review.")

    reader.button("Next game").click()
    expect(reader.part("terms")).to_contain_text("Game 3 of 3")
    expect(reader.part("warnings")).to_contain_text("Skipped game 2 of 3")
    reader.button("Count").click()
    expect(reader.part("count")).to_contain_text("B E1, W G1")
    expect(reader.part("board").locator(".number")).to_have_text(["1", "2"])


def test_a_dropped_file_is_stepped_through_checked_and_counted(visit, service):
    reader = visit(service)
    record = WALLS_SGF.format("吴清源", ";W[cc];B[aa]").replace("(;", "(;CA[GB2312]")
    reader.drop("walls.sgf", record.encode("gb2312"))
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


def test_a_game_that_was_passed_out_early_is_counted_only_on_request(visit, service):
    reader = visit(service)
    reader.drop("short.sgf", sgf(9, ["E5", "pass", "pass"]).encode())
    reader.press("Count")
    expect(reader.part("count")).to_contain_text("only an engine can say who leads")
    reader.press("Count it as finished")
    expect(reader.part("count").locator(".result")).to_contain_text("This game is unfinished")
    expect(reader.part("count")).to_contain_text("As it stands: B+")


def test_variations_comments_and_marks_are_walked(visit, service):
    reader = visit(service)
    reader.drop("tree.sgf", TREE.encode())
    expect(reader.player("Black")).to_contain_text("Ann 3d")
    expect(reader.part("terms")).to_contain_text("Club night")
    reader.type_keys("Home ArrowRight")
    expect(reader.part("comment")).to_have_text(MARKUP)
    expect(reader.marks("label")).to_have_text(["A"])
    expect(reader.marks("symbol")).to_have_count(1)
    expect(reader.part("variations").get_by_role("button")).to_have_text(
        ["1. G7", "2. C7", "3. C5"]
    )

    reader.press("2. C7")
    expect(reader.part("comment")).to_have_text("The other corner.")
    reader.press("Next move")
    expect(reader.headline).to_have_text("Variation, move 3")
    expect(reader.marks("label")).to_have_text(["1", "2"])
    reader.press("Back to the game")
    expect(reader.headline).to_have_text("Move 1 of 3")

    # A click on a variation's point follows it, and it ends before its illegal move.
    reader.click("C5")
    reader.press("Last move")
    expect(reader.notice).to_contain_text("Move 3 (Black C5) is illegal")
    expect(reader.headline).to_have_text("Variation, move 2")
    expect(reader.button("Next move")).to_be_disabled()


def test_moves_are_tried_under_the_rules_and_leave_the_game_as_it_was(visit, service):
    reader = visit(service)
    reader.drop("ko.sgf", sgf(9, KO.split()[:-1]).encode())
    expect(reader.headline).to_have_text("Move 8 of 8")
    reader.play("C2 B2")
    expect(reader.notice).to_have_text("White cannot play B2: a ko may not be retaken at once.")
    expect(reader.headline).to_have_text("Trying move 9")
    expect(reader.stone("B2")).to_have_count(0)
    reader.type_keys("Shift+ArrowUp Shift+ArrowUp Enter")
    expect(reader.stone("B4")).to_have_class("stone white")
    reader.type_keys("Home End")
    expect(reader.headline).to_have_text("Move 8 of 8")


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


def test_star_points_are_where_the_rules_put_them(visit, service):
    reader = visit(service)
    for size, stars in [("5", 0), ("7", 4), ("9", 5), ("10", 4), ("19", 9), ("19:9", 5)]:
        reader.drop(f"{size}.sgf", f"(;SZ[{size}])".encode())
        expect(reader.part("terms")).to_contain_text(f"{size}.sgf")
        expect(reader.marks("star")).to_have_count(stars)
