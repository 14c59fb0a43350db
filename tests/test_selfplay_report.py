"""What a run shows of itself: its report, its curves for TensorBoard, and its exports."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
from sgfmill import sgf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from programs import verdicts
from training import models, selfplay, stored_games, train_serially


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "<b>run&"
    for _ in range(2):
        train_serially(folder, "--games", 60)
    return folder


@pytest.fixture
def history(protos, folder):
    return protos.RunHistory.FromString((folder / "history.pb").read_bytes())


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_training_and_the_command_write_a_page_that_needs_nothing_else(folder, tmp_path):
    selfplay("report", "--run", folder, "--out", tmp_path / "page.html")
    for page in (Page(folder / "report.html"), Page(tmp_path / "page.html")):
        assert "<b>run&" in page.text
        assert not {"b", "script"} & set(page.tags)
        assert not {"src", "href"} & page.attributes
        for title in ("Elo", "Policy loss", "Games a second", "Moves in a game"):
            assert title in page.text
        assert len(re.findall(r"Move \d+: Black \d+%", page.text)) == 12


def test_every_model_is_rated_against_an_earlier_one(history, folder):
    first, *later = history.ratings
    assert [rating.steps for rating in history.ratings] == [int(f.stem) for f in models(folder)]
    assert first.elo == 0
    for rating in later:
        assert rating.opponent_steps < rating.steps
        assert rating.wins + rating.losses + rating.draws >= 2
        assert rating.margin > 0


def test_tensorboard_reads_the_curves_of_both_calls(history, folder):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    expected = [(point.steps, point.values["loss/policy"]) for point in history.measurements]
    assert len(expected) >= 2
    assert [(event.step, event.value) for event in events.Scalars("loss/policy")] == expected
    assert [event.value for event in events.Scalars("rating/elo")] == [
        rating.elo for rating in history.ratings
    ]


def test_exported_games_are_legal_sgf_with_their_results(protos, folder, tmp_path):
    selfplay("export", "--run", folder, "--sgf", tmp_path, "--last", 70)
    games = stored_games(protos, folder)[-70:]
    lines = verdicts("check", tmp_path)
    assert [line["moves"] for line in lines] == [len(game.packed_moves) for game in games]
    for file, game in zip(sorted(tmp_path.iterdir()), games, strict=True):
        read = sgf.Sgf_game.from_bytes(file.read_bytes())
        winner = "b" if game.black_lead > 0 else "w"
        assert (read.get_komi(), read.get_winner()) == (game.komi, winner)


@pytest.mark.parametrize("kind", ["--sgf", "--samples"])
def test_two_exports_are_not_mixed(folder, tmp_path, kind):
    (tmp_path / "notes.sgf").touch()
    selfplay("export", "--run", folder, kind, tmp_path, "--last", 2)
    assert "there already" in selfplay("export", "--run", folder, kind, tmp_path, status=2).stderr


def test_exported_samples_load_in_numpy(protos, folder, tmp_path):
    selfplay("export", "--run", folder, "--samples", tmp_path)
    targets = [target for game in stored_games(protos, folder) for target in game.targets]
    samples = np.load(tmp_path / "00001.npz")
    planes, policy = samples["planes"], samples["policy"]
    assert (planes.shape, planes.dtype) == ((len(targets), 24, 5, 5), np.uint8)
    assert np.allclose(policy.sum(1), 1)
    assert list(np.flatnonzero(policy[-1])) == list(targets[-1].packed_moves)
    stones = (planes[:, 1] | planes[:, 2]).reshape(-1, 25) > 0
    assert stones.any()
    assert not policy[:, :25][stones].any()
    assert samples["ownership"].shape == (len(targets), 5, 5)
    assert samples["win"].shape == samples["lead"].shape == (len(targets),)


@pytest.mark.parametrize("command", [["report"], ["export", "--sgf", "games"]])
def test_a_missing_run_is_named(command, tmp_path):
    assert "no run at gone" in selfplay(*command, "--run", "gone", status=2, cwd=tmp_path).stderr
