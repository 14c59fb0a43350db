"""`tianyuan-selfplay learner` and `worker`, meeting in a folder."""

import re

import pytest

from fleet import REFUSAL, REUSE, Fleet, audit, inbox, learn_from_one_worker
from manual import block, commands
from programs import wait_for
from scraping import Scrape
from training import TINY, models, safetensors, selfplay, start_training, stored_games


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def fleet(folder, tmp_path):
    with Fleet(folder, tmp_path) as started:
        yield started


def finish(member):
    assert member.exit_status() == 0, member.output()
    return member


def take_in_everything(fleet, learner):
    learner.wait_for_more("train_games_total", than=fleet.games_stored() - 1)
    learner.stop()


def fill_inbox(fleet, workers):
    """Makes a run whose learner has stopped, and has each worker store some games in it."""
    finish(fleet.learner("--minutes", 0.001))
    for _ in range(workers):
        finish(fleet.worker("--games", 10))
    return inbox(fleet.run)


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manual_starts_a_learner_and_a_worker(tmp_path):
    learn, work = commands(block("docs/cluster.md", "learner --run runs/big"))
    quick = "selfplay.simulations=2,selfplay.parallel_games=1,save.exchange_seconds=0.2"
    learn_from_one_worker(learn, work, tmp_path, quick, games=1)
    assert safetensors(models(tmp_path / "runs/big")[-1])[0]["__metadata__"]["board"] == "13x13"


def test_workers_come_and_go_and_each_stored_game_is_counted_once(protos, fleet, folder):
    early = fleet.worker()
    early.wait_for_output(re.compile("waiting"))
    learner = fleet.learner()
    early.wait_for_a_write()
    late = fleet.worker()
    late.wait_for_a_write()
    early.stop()
    late.wait_for_a_write()
    late.stop()
    finish(fleet.worker("--games", 10))
    take_in_everything(fleet, learner)
    assert audit(protos, folder, fleet.output_of_workers(), learner.output()) == 0
    assert not inbox(folder)


def test_a_killed_worker_and_a_killed_learner_cost_no_stored_game(protos, fleet, folder):
    first, doomed = fleet.learner(), fleet.worker()
    doomed.wait_for_a_write()
    doomed.kill()
    worker = fleet.worker()
    worker.wait_for_a_write()
    first.wait_for_more("train_games_total")
    first.kill()
    worker.wait_for_a_write()
    second = fleet.learner()
    second.wait_for_more("train_steps_total")
    worker.stop()
    second.stop()
    audit(protos, folder, fleet.output_of_workers(), second.output(), killed=1)


def test_a_second_learner_is_refused_and_the_first_goes_on(fleet):
    first = fleet.learner()
    first.metrics_url()
    second = fleet.learner()
    assert second.exit_status() == 2
    assert REFUSAL in second.output()
    finish(fleet.worker("--games", 5))
    take_in_everything(fleet, first)


def test_a_learner_without_games_takes_no_step(fleet, folder):
    assert finish(fleet.learner("--minutes", 0.01)).events("saved")[0]["games"] == 0
    assert {int(file.stem) for file in models(folder, "checkpoints")} == {0}


def test_the_learner_keeps_its_pace_to_the_games_that_arrive(protos, fleet, folder):
    learner = fleet.learner()
    for _ in range(2):
        finish(fleet.worker("--games", 60))
        learner.wait_until(lambda: not inbox(folder), "the inbox to empty")
        allowed = REUSE * sum(len(game.targets) for game in stored_games(protos, folder))
        learner.wait_for_more("train_samples_total", than=0.6 * allowed)
        assert learner.metric("train_samples_total") <= allowed
    learner.stop()
    # Neither time nor a restart earns it more steps.
    finish(fleet.learner("--minutes", 0.01))
    assert int(models(folder, "checkpoints")[-1].stem) * 32 <= allowed


def test_a_worker_takes_up_newer_models(protos, fleet, folder):
    learner, worker = fleet.learner(), fleet.worker()
    worker.wait_for_more("selfplay_model_steps", than=0)
    worker.wait_for_more("selfplay_model_steps")
    learner.wait_until(
        lambda: any(game.model_steps for game in stored_games(protos, folder)),
        "games by a trained model",
    )
    assert worker.metric("selfplay_games_total") > 0
    assert learner.metric("selfplay_games_total") == 0


def test_a_damaged_inbox_file_is_named_and_dropped(protos, fleet, folder):
    damaged, *whole = fill_inbox(fleet, workers=2)
    expected = sum(len(protos.GameChunk.FromString(file.read_bytes()).games) for file in whole)
    content = bytearray(damaged.read_bytes())
    content[-9] ^= 1
    damaged.write_bytes(content)

    learner = fleet.learner()
    learner.wait_until(lambda: not inbox(folder), "the inbox to empty")
    learner.stop()
    assert re.search(f"WARN.*{damaged.name}", learner.output())
    assert learner.events("saved")[0]["games"] == len(stored_games(protos, folder)) == expected


def test_an_inbox_file_that_comes_back_is_not_counted_twice(protos, fleet, folder):
    copies = {file: file.read_bytes() for file in fill_inbox(fleet, workers=1)}

    def put_back():
        for file, content in copies.items():
            (folder.parent / "copy").write_bytes(content)
            (folder.parent / "copy").rename(file)

    first = fleet.learner()
    first.wait_until(lambda: not inbox(folder), "the inbox to empty")
    put_back()  # As a write that was sent again does.
    first.wait_until(lambda: not inbox(folder), "the inbox to empty again")
    first.stop()
    put_back()  # As a learner killed between its save and its deletions leaves it.
    second = fleet.learner()
    second.wait_until(lambda: not inbox(folder), "the inbox to empty after a restart")
    second.stop()
    audit(protos, folder, fleet.output_of_workers(), second.output())


def test_processes_on_one_machine_find_a_metrics_port_each(fleet):
    members = [fleet.learner(metrics=()), fleet.worker(metrics=()), fleet.worker(metrics=())]
    urls = {member.metrics_url() for member in members}
    assert len(urls) == 3
    assert not any(":9466/" in url for url in urls), "that is the engine's"
    assert all(url.startswith("http://127.0.0.1:") and Scrape(url).samples for url in urls)


def test_a_worker_can_join_a_run_of_train(protos, fleet, folder, tmp_path):
    with start_training(folder, tmp_path / "log", "--set", "save.exchange_seconds=0.2"):
        finish(fleet.worker("--games", 5))
        wait_for(lambda: not inbox(folder), "the inbox to empty")
    chunks = [protos.GameChunk.FromString(file.read_bytes()) for file in folder.glob("games/*.pb")]
    assert any(chunk.sources for chunk in chunks)


def test_a_worker_cannot_change_what_belongs_to_the_run(folder):
    flags = ["--run", folder, "--metrics", "127.0.0.1:0"]
    selfplay("learner", *flags, "--set", TINY, "--minutes", 0.001)
    assert "game.size" in selfplay("worker", *flags, "--set", "game.size=7", status=2).stderr
