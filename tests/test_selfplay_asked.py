"""What is asked for is what runs, or else the trainer says why not."""

import hashlib
import json
import re
import struct
import tomllib

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fleet import REUSE, Fleet
from programs import wait_for
from training import (
    TINY,
    models,
    safetensors,
    selfplay,
    start_training,
    stored_games,
    train,
    train_serially,
)

STAGE = "[[growth]]\nsteps = 5\nblocks = 2\nchannels = 16\nsimulations = 12\nbatch = 32\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


def settings(folder):
    return tomllib.loads((folder / "config.toml").read_text())


def described(file):
    return safetensors(file)[0]["__metadata__"]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def restate(file, **facts):
    header, data = safetensors(file)
    header["__metadata__"] |= facts
    text = json.dumps(header).encode()
    file.write_bytes(struct.pack("<Q", len(text)) + text + data)


@pytest.mark.parametrize(
    ("text", "rate"),
    [("rate = 0.004", 0.004), ("rate = 0.004\ninit_rate = 0.002", 0.002), ("reuse = 2", 0.001)],
)
def test_init_keeps_the_rate_of_the_users_own_file(folder, tmp_path, text, rate):
    (file := tmp_path / "mine.toml").write_text(f"[learner]\n{text}\n")
    for _ in ("a new run", "the same command again"):
        train(folder, "--games", 1, "--init", "built-in", "--config", file)
        assert settings(folder)["learner"]["rate"] == rate


def test_init_from_untied_weights_does_not_call_them_symmetric(tmp_path):
    train(tmp_path / "untied", "--games", 1, "--set", "net.symmetric=false")
    start = ["--games", 1, "--init", tmp_path / "untied", "--config", "9x9"]
    assert "not tied" in train(tmp_path / "a", *start).stderr
    train(tmp_path / "a", *start)
    assert settings(tmp_path / "a")["net"]["symmetric"] is False

    insisting = train(tmp_path / "b", *start, "--set", "net.symmetric=true", status=2)
    assert "net.symmetric" in insisting.stderr
    assert not (tmp_path / "b").exists()

    said = train(tmp_path / "c", "--games", 1, "--init", "built-in").stderr
    assert settings(tmp_path / "c")["net"]["symmetric"] is True
    assert "net.blocks is 1, but this net has 8" in said


def test_growth_raises_no_value_that_was_named(tmp_path):
    (stages := tmp_path / "stages.toml").write_text(STAGE)
    small = "game.size=5,selfplay.parallel_games=16"

    def arm(name, named):
        flags = ["--games", 60, "--config", stages]
        said = train_serially(tmp_path / name, *flags, settings=f"{small},{named}").stderr
        # A later call that names nothing keeps it.
        said += train_serially(tmp_path / name, "--games", 20, settings=None).stderr
        return re.findall(r"growing net=(\S+) simulations=(\d+)", said)

    assert arm("blocks", "net.blocks=1,net.channels=8") == []
    assert described(models(tmp_path / "blocks")[-1])["blocks"] == "1"
    assert settings(tmp_path / "blocks")["growth"][0]["simulations"] == 12
    stages.write_text(STAGE.replace("blocks = 2", "blocks = 3"))
    assert arm("search", "selfplay.simulations=4") == [("3x16", "4")]


def test_a_learner_that_starts_after_its_workers_trains_for_all_their_games(
    protos, folder, tmp_path
):
    with Fleet(folder, tmp_path) as fleet:
        assert fleet.learner("--minutes", 0.0001).exit_status() == 0
        assert fleet.worker("--games", 600).exit_status() == 0
        assert fleet.learner("--games", 600).exit_status() == 0

        def unpaid(games):
            samples = sum(len(game.targets) for game in games)
            return REUSE * samples - 32 * int(models(folder, "checkpoints")[-1].stem)

        assert 0 <= unpaid(stored_games(protos, folder)[:600]) < 32
        # What one call leaves owing, the next one pays.
        assert fleet.worker("--games", 100).exit_status() == 0
        assert fleet.learner("--games", 1).exit_status() == 0
        games = stored_games(protos, folder)
        assert unpaid(games) > 1000
        learner = fleet.learner()
        learner.wait_for_more("train_samples_total", than=unpaid(games) - 32)
        learner.stop()
        assert 0 <= unpaid(games) < 32


def test_self_play_that_is_faster_than_the_learner_waits_for_it(protos, folder):
    hungry = f"{TINY},learner.reuse=20,selfplay.simulations=2"
    train(folder, "--games", 60, "--threads", 2, settings=hungry)
    samples = sum(len(game.targets) for game in stored_games(protos, folder)[:60])
    assert 0 <= 20 * samples - 32 * int(models(folder)[-1].stem) < 32


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ('size = "5x5"', 'size = "7x7"', "game.size"),
        ('rules = "chinese"', 'rules = "aga"', "game.rules"),
        ("komi = 7.5", "komi = 0.5", "game.komi"),
    ],
)
def test_an_edit_of_the_game_in_a_runs_config_is_refused(folder, tmp_path, old, new, name):
    train(folder, "--games", 5)
    file = folder / "config.toml"
    file.write_text((whole := file.read_text()).replace(old, new))
    before = contents(folder)
    for refused in (
        train(folder, "--games", 1, settings=None, status=2),
        selfplay("worker", "--run", folder, "--metrics", "127.0.0.1:0", status=2),
        selfplay("export", "--run", folder, "--sgf", tmp_path / "sgf", status=2),
        selfplay("report", "--run", folder, status=2),
    ):
        assert f"{name}: config.toml has" in refused.stderr
    assert contents(folder) == before
    file.write_text(whole)
    train(folder, "--games", 1, settings=None)


def test_games_of_another_board_in_a_run_are_exported_on_their_own(folder, tmp_path):
    train(folder, "--games", 5)
    train(tmp_path / "other", "--games", 5, "--set", "game.size=7")
    for file in (tmp_path / "other" / "games").iterdir():
        file.rename(folder / "games" / file.name)
    selfplay("export", "--run", folder, "--sgf", tmp_path / "sgf", "--samples", tmp_path / "npz")
    first, *_, last = sorted((tmp_path / "sgf").iterdir())
    assert ("SZ[5]" in first.read_text(), "SZ[7]" in last.read_text()) == (True, True)
    assert len(list((tmp_path / "npz").iterdir())) == 2
    assert "left out" not in train(folder, "--games", 1).stderr


def test_a_match_is_played_on_its_models_board_and_names_it(folder, tmp_path):
    train(folder, "--games", 1, "--set", "game.size=7,game.komi=8.5,game.rules=aga")

    def match(*arguments):
        return selfplay("match", *arguments, "--games", 2, "--visits", 1)

    def terms(*arguments):
        score = json.loads(match(*arguments, "--json").stdout)
        return score["size"], score["rules"], score["komi"]

    assert "on 7x7, aga rules, komi 8.5" in match(folder, folder, "--sgf", tmp_path / "sgf").stdout
    assert "SZ[7]" in (tmp_path / "sgf" / "0001.sgf").read_text()
    assert terms("random", folder) == ("7x7", "aga", 8.5)
    assert terms(folder, folder, "--size", 5) == ("5x5", "aga", 7.5)
    assert terms(folder, folder, "--rules", "japanese") == ("7x7", "japanese", 6.5)
    assert terms(folder, "built-in") == ("9x9", "chinese", 7.5)
    assert "are for 7x7 and 9x9" in match(folder, "built-in").stderr


@pytest.mark.parametrize("facts", [{"format_version": "2"}, {"architecture": "attention-1"}])
@pytest.mark.parametrize("kind", ["checkpoints/*", "models/*", "current.*"])
def test_weights_of_a_later_release_are_refused_and_nothing_changes(folder, facts, kind):
    train_serially(folder, "--games", 20)
    restate(max(folder.glob(kind)), **facts)
    before = contents(folder)
    refused = train(folder, "--games", 20, "--set", "learner.reuse=3", status=2)
    assert "needs a newer Tianyuan" in refused.stderr
    assert contents(folder) == before


def test_a_damaged_newest_model_is_written_again(folder):
    train_serially(folder, "--games", 20)
    whole = (newest := models(folder)[-1]).read_bytes()
    newest.write_bytes(whole[:-100])
    assert f"{newest.name} is damaged" in train(folder, "--games", 1).stderr
    assert newest.read_bytes() == whole


def test_equal_weights_give_files_with_equal_hashes(tmp_path):
    hashes = set()
    for name in "abc":
        train_serially(tmp_path / name, "--games", 20, "--seed", 3)
        for file in (models(tmp_path / name)[-1], tmp_path / name / "current.safetensors"):
            hashes.add(hashlib.sha256(file.read_bytes()).hexdigest())
    assert len(hashes) == 1


def test_a_call_writes_one_file_for_tensorboard_which_sees_it_grow(folder, tmp_path):
    with start_training(folder, tmp_path / "log", "--set", "save.model_seconds=0.2"):
        wait_for(lambda: list(folder.glob("tensorboard/*.tianyuan")), "the file")
        reader = EventAccumulator(str(folder / "tensorboard"))

        def ratings():
            has_any = "rating/elo" in reader.Reload().Tags()["scalars"]
            return len(reader.Scalars("rating/elo")) if has_any else 0

        before = wait_for(ratings, "a rating")
        wait_for(lambda: ratings() >= before + 4, "the reader to see more")
        assert len(list((folder / "tensorboard").iterdir())) == 1


def test_a_run_keeps_the_design_of_its_weights(tmp_path):
    train(tmp_path, "--games", 1, "--set", "net.design=plain-1")
    refused = train(tmp_path, "--games", 1, "--set", "net.design=residual-2", status=2)
    assert "net.design: these weights are of plain-1" in refused.stderr
