"""`tianyuan-selfplay train`: it learns, stores what it did, and resumes after any stop."""

import json
import re
import signal
import struct
import zlib

import pytest
from sgfmill import boards

from programs import binary, run, wait_for
from scraping import Scrape, check_with_promtool
from training import (
    METRICS_URL,
    models,
    safetensors,
    selfplay,
    start_training,
    stored_games,
    train,
    train_flags,
    train_serially,
)

RESUMING = re.compile(r"resuming games=(\d+) steps=(\d+)")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


def test_a_small_seeded_run_learns_to_beat_its_own_start(folder):
    settings = "game.size=7,game.komi=8.5,net.blocks=2,net.channels=16,learner.batch=64"
    settings += ",growth=[]"
    train(folder, "--games", 500, "--threads", 1, "--seed", 1, settings=settings, timeout=300)
    first, *_, last = models(folder)
    flags = ["--size", 7, "--komi", 8.5, "--games", 40, "--visits", 8, "--json"]
    # Without learning, 34 of 40 would happen about four times in a million.
    assert json.loads(selfplay("match", last, first, *flags).stdout)["wins"] >= 34


def test_the_same_seed_on_one_thread_gives_the_same_games_and_weights(protos, tmp_path):
    def outcome(name, seed):
        train(tmp_path / name, "--games", 40, "--threads", 1, "--seed", seed)
        return stored_games(protos, tmp_path / name), safetensors(models(tmp_path / name)[-1])

    first = outcome("a", 7)
    assert outcome("b", 7) == first
    assert outcome("c", 8)[0] != first[0]


def test_stored_games_are_protobuf_that_another_board_can_replay(protos, folder):
    train(folder, "--games", 20)
    for file in (folder / "games").iterdir():
        chunk = protos.GameChunk.FromString(file.read_bytes())
        assert (chunk.format_version, chunk.terms.width, chunk.terms.komi) == (2, 5, 7.5)
        assert chunk.checksum == zlib.crc32(file.read_bytes()[:-5])
    games = stored_games(protos, folder)
    assert len(games) >= 20
    assert len({game.komi for game in games}) > 1
    for game in games:
        board = boards.Board(5)
        for number, action in enumerate(game.packed_moves):
            if action != 25:
                board.play(*divmod(action, 5), "bw"[number % 2])
        assert game.black_lead == game.owners.count(1) - game.owners.count(2) - game.komi
        assert all(0.97 < sum(target.probabilities) < 1.001 for target in game.targets)


def test_a_model_describes_itself(folder):
    train(folder, "--games", 20)
    header, _ = safetensors(models(folder)[-1])
    stated = {"format": "tianyuan-model", "format_version": "1", "features": "tactical-24"}
    stated |= {"blocks": "1", "channels": "8", "board": "5x5", "rules": "chinese", "komi": "7.5"}
    assert stated.items() <= header["__metadata__"].items()
    assert header["stem.weight"]["shape"] == [8, 24, 3, 3]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_resumes_after(stop, protos, folder, tmp_path):
    with start_training(folder, tmp_path / "log") as trainer:
        wait_for(lambda: any(int(f.stem) for f in models(folder, "checkpoints")), "a checkpoint")
        trainer.process.send_signal(stop)
        assert trainer.exit_status() == (-signal.SIGKILL if stop == signal.SIGKILL else 0)
    before = stored_games(protos, folder)
    steps = int(models(folder, "checkpoints")[-1].stem)

    log = train_serially(folder, "--games", 20, settings=None).stderr
    assert RESUMING.search(log).groups() == (str(len(before)), str(steps))
    after = stored_games(protos, folder)
    assert after[: len(before)] == before
    assert len(after) >= len(before) + 20
    assert int(models(folder)[-1].stem) > steps
    assert len(models(folder, "checkpoints")) == 2


def test_a_damaged_chunk_and_checkpoint_are_named_and_passed_over(folder):
    train_serially(folder, "--games", 20)
    train_serially(folder, "--games", 20)
    older, newest = models(folder, "checkpoints")
    chunk = next((folder / "games").iterdir())
    for file in (newest, chunk):
        content = bytearray(file.read_bytes())
        content[-9] ^= 1
        file.write_bytes(content)
    log = train(folder, "--games", 5).stderr
    assert f"{chunk.name} is damaged" in log
    assert f"cannot use checkpoints/{newest.name}" in log
    assert int(RESUMING.search(log)[2]) == int(older.stem)


def test_a_run_that_lost_its_checkpoints_does_not_start_over(folder):
    train(folder, "--games", 20)
    for file in models(folder, "checkpoints"):
        file.unlink()
    assert "no checkpoint" in train(folder, "--games", 1, status=2).stderr


def test_ratings_outlive_the_models_that_they_were_played_against(protos, folder):
    def ratings():
        return list(protos.RunHistory.FromString((folder / "history.pb").read_bytes()).ratings)

    train_serially(folder, "--games", 20)
    before = ratings()
    for file in models(folder):
        file.write_bytes(b"")
    # The newest is written again from its checkpoint, and stands in for the usual opponent.
    assert "cannot rate against" in train_serially(folder, "--games", 20).stderr
    assert ratings()[: len(before)] == before
    assert ratings()[len(before)].opponent_steps == before[-1].steps


def test_a_full_disk_is_named_and_costs_no_earlier_work(protos, folder):
    train(folder, "--games", 20)
    games, newest = stored_games(protos, folder), models(folder, "checkpoints")[-1]

    # A shell sets the limit, since gRPC's threads can abort a forked Python.
    with_no_room = ["bash", "-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "-"]
    command = [binary("tianyuan-selfplay"), *train_flags(folder, "--games", 20)]
    full = run(*with_no_room, *command, status=2)
    assert f"cannot write {folder}" in full.stderr
    log = train(folder, "--games", 1).stderr
    assert RESUMING.search(log).groups() == (str(len(games)), str(int(newest.stem)))


def test_a_loss_that_is_not_finite_is_named_and_the_start_stays_usable(folder, tmp_path):
    train(tmp_path / "source", "--games", 1)
    header, data = safetensors(models(tmp_path / "source")[0])
    del header["__metadata__"]["crc32"]
    text, huge = json.dumps(header).encode(), tmp_path / "huge.safetensors"
    huge.write_bytes(
        struct.pack("<Q", len(text)) + text + struct.pack("<f", 1e30) * (len(data) // 4)
    )
    assert "not finite" in train_serially(folder, "--init", huge, "--games", 200, status=2).stderr
    assert [int(file.stem) for file in models(folder, "checkpoints")] == [0]


def test_the_net_grows_by_its_stages_and_stays_grown(folder):
    stage = "growth=[{steps=10, blocks=2, channels=16, simulations=4, batch=16}]"
    train_serially(folder, "--games", 100, "--set", stage)
    assert "net=2x16" in train(folder, "--games", 1, settings=None).stderr
    shapes = [safetensors(file)[0]["stem.weight"]["shape"][0] for file in models(folder)]
    assert (shapes[0], shapes[-1]) == (8, 16)


def test_games_past_the_size_are_deleted_but_still_counted(protos, folder):
    small = "save.games_gigabytes=1e-6,learner.window=32,learner.window_growth=0"
    for _ in range(3):
        log = train_serially(folder, "--games", 20, "--set", small).stderr
    total = int(re.search(r"saved games=(\d+)", log)[1])
    assert 0 < len(stored_games(protos, folder)) < 60 <= total
    assert int(RESUMING.search(train(folder, "--games", 1).stderr)[1]) == total


def test_a_built_in_preset_is_found_by_name(folder):
    train(folder, "--config", "13x13", "--minutes", 0.001, settings=None)
    assert safetensors(models(folder)[0])[0]["__metadata__"]["board"] == "13x13"


def test_progress_and_metrics_show_the_throughput(folder, tmp_path):
    with start_training(folder, tmp_path / "log") as trainer:
        url = trainer.wait_for_output(METRICS_URL)[0]
        rates = r"games/s, \d+ moves/s, [1-9]\d* evaluations/s.*loss: policy \d"
        trainer.wait_for_output(re.compile(rates))
        scrape = Scrape(url)
        assert "another process" in train(folder, status=2).stderr
    names = ("games", "moves", "evaluations")
    games, moves, evaluations = (scrape.total(f"tianyuan_selfplay_{n}_total") for n in names)
    assert 0 < games < moves < evaluations
    assert scrape.total("tianyuan_train_samples_total") > 0
    check_with_promtool(scrape.text)


def test_minutes_end_the_call(folder):
    assert "saved" in train(folder, "--minutes", 0.01).stderr


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--set", "net.blokcs=2"], "net.blokcs"),
        (["--set", "lerner.rate=0.1"], "lerner"),
        (["--set", "learner.rate=-1"], "learner.rate"),
        (["--set", "selfplay.parallel_games=many"], "selfplay.parallel_games"),
        (["--set", "game.rules=chess"], "game.rules"),
        (["--set", "net.precision=int3"], "net.precision"),
        (["--set", "blocks"], "KEY=VALUE"),
        (["--minutes", "-1"], "--minutes"),
        (["--device", "tpu"], "--device"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--init", "missing.safetensors"], "missing.safetensors"),
    ],
)
def test_a_wrong_setting_is_refused_by_name_before_any_work(folder, flags, named):
    assert named in train(folder, *flags, status=2).stderr
    assert not folder.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_needs_only_what_differs(folder, tmp_path, encoding):
    preset = tmp_path / "preset.toml"
    preset.write_text("# 4×3\r\n[game]\r\nsize = '4x3'\r\n[net]\r\nblocks = 1\r\n", encoding)
    train(folder, "--games", 1, settings=None, env={"TIANYUAN_CONFIG": str(preset)})
    assert safetensors(models(folder)[0])[0]["__metadata__"]["board"] == "4x3"


def test_a_run_keeps_its_board_but_can_seed_another(folder, tmp_path):
    train_serially(folder, "--games", 20)
    assert "game.size" in train(folder, "--set", "game.size=7", status=2).stderr
    other = tmp_path / "other"
    train(other, "--init", folder, "--games", 1, settings="game.size=6,selfplay.parallel_games=4")
    assert safetensors(models(other)[0])[1] == safetensors(models(folder)[-1])[1]


def test_a_run_from_a_trained_model_starts_and_stays_at_the_lower_rate(folder, tmp_path):
    def rate(run, *flags):
        train(run, "--games", 1, *flags)
        return re.search(r"^rate = (.*)", (run / "config.toml").read_text(), re.MULTILINE)[1]

    assert rate(folder) == rate(folder, "--init", "built-in") == "0.018"
    assert rate(tmp_path / "a", "--init", folder) == rate(tmp_path / "a") == "0.001"
    assert rate(tmp_path / "b", "--init", folder, "--set", "learner.rate=0.01") == "0.01"
    over_a_preset = (tmp_path / "c", "--init", folder, "--config", "9x9")
    assert rate(*over_a_preset) == rate(*over_a_preset) == "0.001"


def test_a_resumed_run_names_what_changes_and_cannot_tie_its_weights_again(folder):
    train(folder, "--games", 1)
    said = train(folder, "--games", 1, "--set", "net.symmetric=false").stderr
    assert re.findall("setting (.*)", said) == ["net.symmetric: true becomes false"]
    assert "not tied" in train(folder, "--games", 1, "--set", "net.symmetric=true", status=2).stderr


def test_a_run_that_is_gone_is_not_written_to(folder, tmp_path):
    with start_training(folder, tmp_path / "log") as trainer:
        trainer.wait_for_output(re.compile("training"))
        (folder / "config.toml").rename(tmp_path / "away.toml")
        assert trainer.exit_status() == 2
        assert "was moved or deleted" in trainer.output()


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("")
    assert "is not a run" in train(tmp_path, status=2).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]
