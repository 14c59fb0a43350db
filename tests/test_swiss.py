"""The Swiss tournament of `training/examples`.

TIANYUAN_SWISS=64,6,9 sets the players, the rounds and the board of the one that is played.
"""

import contextlib
import os
import random
import runpy
import signal
from collections import Counter

import pytest
from tianyuan import proto
from tianyuan.client import Client

from manual import block, changed, in_background, shell
from programs import PATIENCE, ROOT, run, wait_for
from serving import FLAGS
from training import serving_engine

EXAMPLE = ROOT / "training/examples/swiss.py"
SWISS = runpy.run_path(str(EXAMPLE))
PLAYERS, ROUNDS, SIZE = map(int, os.environ.get("TIANYUAN_SWISS", "9,3,7").split(","))
BOARDS = PLAYERS // 2
LONG_PATIENCE = PATIENCE * BOARDS


def command(*servers):
    terms = f"--players {PLAYERS} --rounds {ROUNDS} --size {SIZE}"
    return changed(
        block("docs/python.md", "swiss.py"),
        {
            "python training/examples/swiss.py": f"exec python {EXAMPLE}",
            "--players 64 --rounds 6 --size 9": terms,
            "127.0.0.1:50051": " ".join(server.address for server in servers),
        },
    )


def listed(server, number, **fields):
    """The games of a round."""
    labels = {"tournament": "open", "round": str(number)}
    with Client(server.address) as client:
        return client.call("GameService/ListGames", labels=labels, page_size=1000, **fields).games


def wait_for_games(server, number, count, **fields):
    what = f"{count} games of round {number}"
    wait_for(lambda: len(listed(server, number, **fields)) >= count, what, LONG_PATIENCE)


def reverse_result(server, game):
    """An engine cannot appeal, so the referee acts alone, with a token from the operator."""
    with Client(server.address) as client:
        claim = {"game_id": game.game_id, "role": "ROLE_REFEREE"}
        token = client.call("GameService/ReissueToken", **claim).token
        result = "W+0.5" if game.result.startswith("B") else "B+0.5"
        ruling = {"number": 1, "incident": "INCIDENT_OTHER", "decision": "DECISION_CORRECT"}
        ruling |= {"result": result, "reason": "Miscounted."}
        ruled = client.call("GameService/Rule", token=token, ruling=ruling, **claim)
        assert ruled.game.result == result


def check_table(server, printed):
    """Works the table out again from the games as the service has them."""
    everyone = [f"player-{seed}" for seed in range(1, PLAYERS + 1)]
    score, met, byes = Counter(), {player: [] for player in everyone}, []
    with Client(server.address) as client:
        stored = client.call("GameService/ListGames", page_size=1000).games
        assert len(stored) == ROUNDS * BOARDS
        for number in range(1, ROUNDS + 1):
            seated, uneven, before = [], 0, score.copy()
            for summary in listed(server, number):
                game = client.call("GameService/GetGame", game_id=summary.game_id).game
                assert game.phase == proto.PHASE_OVER
                assert game.players[0].color == proto.COLOR_BLACK
                black, white = game.details.first.player_id, game.details.second.player_id
                points = {"B": 1, "W": 0}.get(game.result[0], 0.5)
                score.update({black: points, white: 1 - points})
                met[black].append(white)
                met[white].append(black)
                seated += [black, white]
                uneven += before[black] != before[white]
            assert len({*seated}) == len(seated) == 2 * BOARDS
            if number == 2:
                # Only an odd score group sends a player down, if the corrected result was used.
                assert uneven < len({before[player] for player in everyone})
            resting = {*everyone} - {*seated}
            score.update(resting)
            byes += resting
    assert len({*byes}) == len(byes) == ROUNDS * (PLAYERS % 2)
    assert all(len({*others}) == len(others) for others in met.values())

    sos = {player: sum(score[it] for it in met[player]) for player in everyone}
    rows = [(it, score[it], sos[it], sum(sos[other] for other in met[it])) for it in everyone]
    _, *lines = [line.split("\t") for line in printed.splitlines()]
    shown = [(player, *map(float, figures)) for _, player, _, *figures in lines]
    assert shown == sorted(rows, key=lambda row: row[1:], reverse=True)


@pytest.mark.usefixtures("in_empty_folder")
def test_the_table_is_right_after_kills_and_corrections(start_server, postgres, protos, tmp_path):
    with serving_engine(protos, tmp_path / "engine.log") as engine:
        shared = ["--db", postgres.new_database(), "--engine", f"http://{engine.where['grpc']}"]
        first, second = start_server(*shared), start_server(*shared)
        swiss = command(first, second)

        @contextlib.contextmanager
        def running_until_paired(number, boards):
            """Runs the example, and kills it afterwards. No game can end before the body begins."""
            engine.process.send_signal(signal.SIGSTOP)
            with in_background(swiss, tmp_path / f"swiss-{number}.log") as example:
                wait_for_games(second, number, boards)
                engine.process.send_signal(signal.SIGCONT)
                yield
                assert example.process.poll() in (None, 0), example.output()

        # It is killed among its calls of CreateGame, and then misses all the results and a ruling.
        for boards in (1, BOARDS):
            with running_until_paired(1, boards):
                pass
        wait_for_games(second, 1, BOARDS, over=True)
        reverse_result(second, listed(second, 1)[0])

        with running_until_paired(2, BOARDS):
            first.process.kill()
            wait_for_games(second, 3, 1)
            first = start_server(*shared, base=["--listen", first.address, *FLAGS[2:]])
            second.process.kill()
            wait_for_games(first, 3, 1, over=True)

        printed = shell(swiss, timeout=ROUNDS * LONG_PATIENCE)
        check_table(first, printed)
        reverse_result(first, listed(first, ROUNDS)[0])
        corrected = shell(swiss)
        assert corrected != printed
        check_table(first, corrected)
        print(corrected)

        # Without its file it has other request ids, and must not play the games again.
        (tmp_path / "open.json").unlink()
        assert "ALREADY_EXISTS" in run("bash", "-c", swiss, status=1).stderr
        assert len(listed(first, 1)) == BOARDS


def new_tournament(players, rounds):
    return SWISS["Tournament"]("open", {f"p{seed}": 1 for seed in range(players)}, rounds, 5)


def test_a_result_is_withdrawn_when_its_game_goes_on_and_a_deleted_game_is_void(start_server):
    event = new_tournament(2, 1)
    event.pair_round()
    ((key, game),) = event.games.items()
    with Client(start_server().address) as client:
        feed = client.watch_games(from_start=True)

        def points_after(is_awaited):
            for answer in feed:
                for change in answer.changes:
                    event.apply(change)
                if any(map(is_awaited, answer.changes)):
                    break
            return game["points"]

        # An engine has no clock, so two people take its seats.
        settings = {"time": {"kind": "CLOCK_KIND_ABSOLUTE", "main_seconds": 1}}
        start = {"start": "(;SZ[5];B[cc];W[bb])", "settings": settings}
        made = client.call("GameService/CreateGame", **event.request(key) | start)
        game["id"] = made.game.game_id
        claim = {"game_id": game["id"], "role": "ROLE_REFEREE", "token": made.referee_token}
        assert points_after(lambda it: it.event.HasField("ended")) == 0
        more = {"color": "COLOR_BLACK", "add_seconds": 3600, "reason": "The power failed."}
        client.call("GameService/AdjustClock", continue_game=True, **more, **claim)
        assert points_after(lambda it: it.event.HasField("continued")) is None
        client.call("GameService/DeleteGame", **claim)
        assert points_after(lambda it: it.deleted) == 0.5


def play_at_random(event, rng):
    for _ in range(event.rounds):
        event.pair_round()
        for game in event.games.values():
            if game["points"] is None:
                game["points"] = rng.choice([0, 0, 0.5, 1, 1])
    return [game["players"] for game in event.games.values()]


@pytest.mark.parametrize(("players", "rounds"), [(2, 1), (5, 3), (8, 4), (15, 8), (63, 6), (64, 6)])
def test_everybody_is_paired_in_each_round_with_no_rematch_or_second_bye(players, rounds):
    for seed in range(20):
        pairs = play_at_random(new_tournament(players, rounds), random.Random(seed))
        assert len({frozenset(pair) for pair in pairs}) == len(pairs)
        appearances = Counter(player for pair in pairs for player in pair)
        assert [*appearances.values()] == [rounds] * (players + players % 2)


def test_nobody_has_one_colour_more_than_four_times_in_six_rounds():
    for seed in range(20):
        pairs = play_at_random(new_tournament(64, 6), random.Random(seed))
        for side in zip(*pairs, strict=True):
            assert max(Counter(side).values()) <= 4


def test_the_halves_of_each_score_group_meet():
    event = new_tournament(8, 2)
    event.pair_round()
    first = [sorted(game["players"]) for game in event.games.values()]
    assert first == [["p0", "p4"], ["p1", "p5"], ["p2", "p6"], ["p3", "p7"]]
    for game in event.games.values():
        game["points"] = int(game["players"][0] < game["players"][1])
    event.pair_round()
    second = [sorted(game["players"]) for game in event.games.values()][4:]
    # Not p0 and p2, who have had the same colour.
    assert second == [["p0", "p1"], ["p2", "p3"], ["p4", "p5"], ["p6", "p7"]]
