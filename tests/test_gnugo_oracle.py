"""The service's legal moves against GNU Go's, at every move of seeded random games."""

import random

import pytest

from gtp_client import GtpClient
from programs import need
from sample_games import points

KO_FLAGS = {
    "simple": "--simple-ko",
    "positional": "--positional-superko",
    "situational": "--situational-superko",
}

# GNU Go 3.8 misjudges suicide under superko, so that is left to the perft counts.
each_rule = pytest.mark.parametrize(
    ("ko", "suicide"),
    [("simple", False), ("simple", True), ("positional", False), ("situational", False)],
)


@pytest.fixture
def gnugo(ko, suicide):
    flags = [KO_FLAGS[ko], "--allow-suicide" if suicide else "--forbid-suicide"]
    with GtpClient(need("gnugo"), "--mode", "gtp", "--cache-size", 1, *flags) as engine:
        yield engine


@pytest.fixture
def options(ko, suicide):
    return {"repetition": f"REPETITION_{ko.upper()}", "suicide": suicide}


def play_and_compare(server, gnugo, options, size, seed, longest):
    """Plays one game that GNU Go alone steers, and yields each position with its legal points."""
    chance, moves = random.Random(seed), []
    game = {"size": size, "options": options, "moves": moves}
    gnugo.send(f"boardsize {size}")
    gnugo.send("clear_board")
    while len(moves) < longest and moves[-2:] != ["pass", "pass"]:
        color = "BW"[len(moves) % 2]
        legal = sorted(gnugo.send(f"all_legal {color}").split())
        assert sorted(server.call("ListLegalMoves", game=game).moves) == [*legal, "pass"], game
        yield game, legal
        # Single passes are what sets situational superko apart from positional.
        passes = not legal or (moves[-1:] != ["pass"] and chance.random() < 0.1)
        moves.append("pass" if passes else chance.choice(legal))
        gnugo.send(f"play {color} {moves[-1]}")

    position = server.call("CheckGame", game=game).position
    board = dict(zip(points(size, size), "".join(position.rows), strict=True))
    for color in ["black", "white"]:
        stones = {point for point, stone in board.items() if stone == color[0].upper()}
        assert stones == set(gnugo.send(f"list_stones {color}").split()), game
        assert getattr(position.captured_by, color) == int(gnugo.send(f"captures {color}")), game


@each_rule
def test_small_boards_where_positions_repeat(server, protos, gnugo, options, ko, suicide):
    reasons, suicides = set(), 0
    games = [(side, seed) for side in [2, 3, 4] for seed in range(24 // side)]
    for size, seed in games:
        for game, legal in play_and_compare(server, gnugo, options, size, seed, longest=80):
            questions = [
                {"id": point, "check_move": {"game": game, "move": point}}
                for point in points(size, size)
            ]
            for answer in server.call("AskBatch", questions=questions).answers:
                assert answer.check_move.legal == (answer.id in legal), (game, answer.id)
                reasons.add(answer.check_move.illegal.reason)
                suicides += bool(answer.check_move.self_captured)

    assert {protos.REASON_KO, protos.REASON_SUICIDE} <= reasons
    assert (protos.REASON_SUPERKO in reasons) == (ko != "simple")
    assert (suicides > 0) == suicide


@each_rule
@pytest.mark.parametrize(("size", "longest"), [(5, 150), (9, 250), (13, 350), (19, 490)])
def test_larger_boards(server, gnugo, options, size, longest):
    # GNU Go forgets the start of a game after 500 moves.
    positions = sum(1 for _ in play_and_compare(server, gnugo, options, size, size, longest))
    assert positions > size * size


@pytest.mark.parametrize(("size", "most"), [(7, 4), (8, 4), (9, 9), (12, 4), (13, 9), (19, 9)])
def test_fixed_handicap_points(server, size, most):
    with GtpClient(need("gnugo"), "--mode", "gtp", "--cache-size", 1) as engine:
        for stones in range(2, most + 1):
            engine.send(f"boardsize {size}")
            engine.send("clear_board")
            game = {"size": size, "rules": "japanese", "handicap": stones}
            chains = server.call("ListChains", game=game).chains
            placed = {stone for report in chains for stone in report.chain.stones}
            assert placed == set(engine.send(f"fixed_handicap {stones}").split())
