"""The GPU's path, on a simulated device that is much slower than the search."""

import itertools
import json
import re
import tomllib

import pytest

from programs import wait_for
from scraping import Scrape, check_with_promtool
from training import METRICS_URL, TINY, models, selfplay, serving_engine, start_training, train

FREE = ["--device", "simulated:0,0"]


def test_the_device_is_kept_busy_with_full_batches_while_the_run_saves_and_rates(protos, tmp_path):
    folder = tmp_path / "run"
    many = "selfplay.parallel_games=128,selfplay.simulations=2,selfplay.candidates=2,game.size=4"
    often = "save.checkpoint_seconds=0.5,save.model_seconds=2"
    flags = ["--device", "simulated:2000,500", "--set", many, "--set", often]

    def history():
        return protos.RunHistory.FromString((folder / "history.pb").read_bytes())

    with start_training(folder, tmp_path / "log", *flags) as trainer:
        url = trainer.wait_for_output(METRICS_URL)[0]
        wait_for(lambda: len(history().ratings) >= 4, "three ratings")
        trainer.wait_for_output(re.compile(r"device \d+% busy, batches \d+% full"))
        scrape, seen = Scrape(url), history()

    # The first point includes the start.
    points = seen.measurements
    spans = [(now.seconds - then.seconds, now.values) for then, now in itertools.pairwise(points)]
    time = sum(span for span, _ in spans)
    assert sum(span * values["device/busy_share"] for span, values in spans) >= 0.95 * time
    assert points[-1].steps > points[1].steps > 0
    assert all(rating.wins + rating.losses for rating in seen.ratings[1:])
    # A rating's few games make small batches, so this is taken from a span without one.
    assert max(values["device/batch_fill"] for _, values in spans) >= 0.95
    for name in ("busy_seconds", "batches", "positions"):
        assert scrape.total(f"tianyuan_device_{name}_total") > 0
    check_with_promtool(scrape.text)


@pytest.mark.parametrize(
    ("flags", "games_at_once"),
    [
        (FREE, 512),
        ([*FREE, "--set", "game.size=19"], 256),
        ([*FREE, "--config", "9x9"], 8),
        ([], 8),
    ],
)
def test_a_new_run_on_a_device_takes_the_gpu_preset(tmp_path, flags, games_at_once):
    small = "net.blocks=1,net.channels=8"
    train(tmp_path, "--minutes", 0.0001, *flags, settings=small, env={"CUDA_VISIBLE_DEVICES": ""})
    stored = tomllib.loads((tmp_path / "config.toml").read_text())
    assert stored["selfplay"]["parallel_games"] == games_at_once


def test_a_run_on_a_device_grows_its_net_and_ends_with_its_training_done(tmp_path):
    stage = "growth=[{steps=10, blocks=2, channels=16, simulations=4, batch=32}]"
    said = train(tmp_path, *FREE, "--games", 150, "--threads", 6, "--set", stage).stderr
    assert "growing net=2x16" in said
    assert int(models(tmp_path)[-1].stem) > 50


@pytest.mark.parametrize(
    ("device", "cause"),
    [("cuda:99", "--device cuda:99: "), ("cuda:first", "cuda:N"), ("simulated:5", "LAUNCH")],
)
def test_a_device_that_is_not_there_is_named(tmp_path, device, cause):
    assert cause in train(tmp_path / "run", "--device", device, status=2).stderr
    assert not (tmp_path / "run").exists()


def test_gtp_and_the_engine_search_many_leaves_at_once(protos, tmp_path):
    # One leaf at a time, these 400 visits would take longer than the tests' patience.
    slow = ["--device", "simulated:200000,0", "--leaves", 128]
    asked = "boardsize 9\ngenmove b\n"
    assert re.search(r"= [C-G][3-7]\n", selfplay("gtp", *slow, stdin=asked).stdout)
    with serving_engine(protos, tmp_path / "log", *FREE) as engine:
        analysis = engine.call("Analyze", game={"size": 9}, visits=300).analysis
    assert analysis.visits == 300 == 1 + sum(move.visits for move in analysis.moves)


def test_a_match_on_a_device_has_the_result_that_it_has_on_the_cpu():
    match = ["match", "built-in@4", "built-in@1", "--size", 5, "--games", 16, "--json"]
    assert selfplay(*match, *FREE, "--leaves", 1).stdout == selfplay(*match).stdout


def test_the_constants_of_the_search_can_be_changed():
    def moves_tried(*flags):
        asked = "boardsize 9\nlz-genmove_analyze b\n"
        return selfplay("gtp", "--visits", 60, *flags, stdin=asked).stdout.count("info move")

    assert moves_tried("--search", "c_puct=50,policy_temperature=5") > moves_tried()
    for wrong in ("c_puct=-1", "curiosity=1", "c_puct=much"):
        said = selfplay("gtp", "--search", wrong, status=2).stderr
        assert f"search.{wrong.partition('=')[0]}" in said


def test_bench_shows_where_the_time_goes():
    flags = ["--device", "simulated:20000,1000", "--set", TINY, "--seconds", 0.5, "--json"]
    lines = {
        it["path"]: it for it in map(json.loads, selfplay("bench", *flags).stdout.splitlines())
    }
    playing = lines["self-play"]
    shares = [playing[f"{part}_share"] for part in ("search", "encoding", "net")]
    assert 0 < min(shares) < 0.5 < playing["net_share"]
    assert (playing["batch"], playing["batch_fill"]) == (8, 1)
    assert playing["device_idle_share"] < 0.5
    assert lines["learner"]["evaluations_per_second"] > 0
