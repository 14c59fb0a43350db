"""The page of the rules of Go."""

import re

from playwright.sync_api import expect

pytest_plugins = ["page_fixtures"]

SOLUTIONS = {
    "capture": "D3",
    "chain": "C2",
    "suicide": "A5 E1",
    "ko": "C3 B3",
    "eyes": "B1 A1",
    "end": "C3 pass pass",
}


def test_each_lesson_is_solved_as_its_task_says(visit, service):
    learner = visit(service)
    learner.page.get_by_role("link", name="Learn the rules").click()
    expect(learner.page.locator(".lesson")).to_have_count(len(SOLUTIONS))
    for name, moves in SOLUTIONS.items():
        lesson = learner.part(f"lesson-{name}")
        expect(lesson.locator(".solved")).to_be_empty()
        for move in moves.split():
            learner.settle()
            point = lesson.locator(f"[data-point={move}]")
            (lesson.get_by_role("button", name="Pass") if move == "pass" else point).click()
        expect(lesson.locator(".solved")).not_to_be_empty()
    expect(learner.part("lesson-eyes").get_by_role("alert")).to_contain_text("suicide")
    expect(learner.part("lesson-end")).to_contain_text("Black wins by 5 points")
    expect(learner.part("lesson-end").locator("[data-stone=A3]")).to_have_class(re.compile("dead"))

    chain = learner.part("lesson-chain")
    expect(chain.locator(".stone.white[data-stone]")).to_have_count(0)
    chain.get_by_role("button", name="Start again").click()
    expect(chain.locator(".stone.white[data-stone]")).to_have_count(2)
    expect(chain.locator(".solved")).to_be_empty()
