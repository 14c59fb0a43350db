"""The command line against real records, whose answers come from other programs."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from tianyuan import Game
from tianyuan.client import Client

from gtp_client import GtpClient
from programs import binary, tianyuan, verdict, verdicts
from record_sets import FOLDER, each_row, rows
from resaving import copies
from sample_games import points
from training import serving_engine

# Damaged UTF-8 that names no encoding, which the detector takes for GBK.
MANGLED = ["fox-km325.sgf"]


def sides(row, black, white):
    return {"black": int(row[black]), "white": int(row[white])}


def assert_replayed(game, row):
    assert game["illegal"] is None
    for column in ["width", "height", "moves"]:
        assert game[column] == int(row[column]), column
    assert game["stones"] == sides(row, "black_stones", "white_stones")


@each_row("perft.tsv", "size", "depth", "ko", "suicide")
def test_perft(row):
    flags = ["--size", row["size"], "--depth", row["depth"], "--ko", row["ko"]]
    flags += ["--suicide"] if row["suicide"] == "yes" else []
    assert tianyuan("perft", *flags).stdout.splitlines()[-1] == row["count"]


@each_row("games")
def test_games_replay_to_the_same_stones_and_captures(row):
    game = verdict("check", row["path"])
    assert_replayed(game, row)
    assert game["captured_by"] == sides(row, "captured_by_black", "captured_by_white")


@each_row("cases", "file", "arguments")
def test_faults_reported_of_other_programs(row):
    found = verdict(*shlex.split(row["arguments"]), row["path"], status=None)
    for key in row["field"].split("."):
        found = found[key]
    assert (found if isinstance(found, str) else json.dumps(found)) == row["expected"], row["about"]


@each_row("reports", "file", "field")
def test_faults_that_users_have_reported(row):
    test_faults_reported_of_other_programs(row)


def test_professional_records_get_their_official_results():
    table = rows("professional")
    counts = verdicts("score", *(row["path"] for row in table), timeout=600)
    pairs = [(row["result"], count) for row, count in zip(table, counts, strict=True)]
    settled = [result == count["result"] for result, count in pairs if count["settled"]]
    assert sum(result == count["result"] for result, count in pairs) >= 325
    assert sum(result[0] == count["result"][0] for result, count in pairs) >= 390
    assert len(settled) >= 225
    assert sum(settled) >= 0.92 * len(settled)


@each_row("sgf-odd")
def test_a_converted_file_is_the_same_game(row, tmp_path):
    def judged(path):
        games = verdicts("check", path, status=None)
        return [game | {"file": None, "warnings": None} for game in games if "error" not in game]

    tianyuan("convert", row["path"], "--out", tmp_path, status=None)
    assert [game for path in tmp_path.iterdir() for game in judged(path)] == judged(row["path"])


@each_row("sgf-odd")
def test_files_as_servers_save_them(row):
    if row["moves"] == "error":
        assert verdict("check", row["path"], status=2)["error"].startswith("line ")
        return
    if row["file"] in MANGLED:
        assert "encoding" in verdict("check", row["path"], status=2)["error"]
        return
    games = verdicts("check", row["path"])
    assert [game["game"] for game in games] == list(range(1, int(row["games"]) + 1))
    assert_replayed(games[0], row)
    if row["komi"]:
        assert games[0]["komi"] == float(row["komi"])


@each_row("territory")
def test_territory_with_seki_and_false_eyes(row):
    count = verdict("score", "--dead", row["dead"] or "none", row["path"])
    assert count["territory"] == sides(row, "black_territory", "white_territory")

    # The table shows territory only, where our map also gives each living stone to its side.
    owner = count["owner"]
    living = {
        stone: chain["color"][0].upper()
        for chain in count["chains"]
        if chain["status"] != "dead"
        for stone in chain["stones"]
    }
    territory = dict(
        zip(points(len(owner[0]), len(owner)), row["owner"].replace("/", ""), strict=True)
    )
    assert all(territory[stone] == "." for stone in living)
    assert "".join(owner) == "".join((territory | living).values())


@each_row("counted")
def test_recorded_result_with_the_dead_stones_given(row):
    count = verdict("score", "--dead", row["dead"] or "none", row["path"])
    assert count["result"] == row["result"]
    assert set(count["dead"]) == set(row["dead"].split())


def estimated(name):
    table = rows(name)
    counts = verdicts("score", "--dead", "auto", *(row["path"] for row in table))
    return list(zip(table, counts, strict=True))


def test_estimate_gives_85_of_86_recorded_results():
    games = estimated("counted")
    wrong = [row["file"] for row, count in games if count["result"] != row["result"]]
    assert len(games) == 86
    assert len(wrong) <= 1, wrong


def test_estimate_finds_14_of_16_lists_of_dead_stones():
    def is_right(row, count):
        owner = row["owner"].split("/")
        marks = zip(points(len(owner[0]), len(owner)), "".join(owner), strict=True)
        unjudged = {point for point, mark in marks if mark == "*"}
        return set(count["dead"]) - unjudged == set(row["dead"].split()) - unjudged

    games = estimated("autoscore")
    wrong = [row["file"] for row, count in games if not is_right(row, count)]
    assert len(games) == 16
    assert len(wrong) <= 2, wrong


def assert_copies_agree(arguments, original, text, folder):
    for name, saved in copies(text).items():
        (folder / f"{name}.sgf").write_bytes(saved)
    answers = {}
    for game in verdicts(*arguments, original, folder, status=None):
        # An error's line moves with the line ends, and a guessed encoding adds a warning.
        answer = "error" if "error" in game else game | {"file": None, "warnings": None}
        answers.setdefault(game["file"], []).append(answer)
    expected = answers.pop(str(original))
    assert answers == {str(copy): expected for copy in folder.iterdir()}


@each_row("sgf-odd")
def test_odd_file_saved_again_gives_the_same_answer(row, tmp_path):
    encodings = ["EUC-KR", "Shift_JIS", "GBK", "Latin-1", "UTF-16"]
    encoding = next((name for name in encodings if name in row["quirk"]), "utf-8-sig")
    text = row["path"].read_bytes().decode(encoding, errors="replace")
    if row["file"] in MANGLED:
        (mended := tmp_path / "mended").mkdir()
        (mended / "a.sgf").write_text(text, encoding="utf-8")
        assert_replayed(verdict("check", mended), row)
        return
    assert_copies_agree(["check"], row["path"], text, tmp_path)


@each_row("cases", "file", "arguments")
def test_case_saved_again_gives_the_same_answer(row, tmp_path):
    text = row["path"].read_text(encoding="utf-8")
    assert_copies_agree(shlex.split(row["arguments"]), row["path"], text, tmp_path)


@pytest.mark.parametrize("rules", ["chinese", "japanese", "aga", "new-zealand", "ing", "stone"])
def test_ordinary_games_are_legal_under_any_rules(rules):
    table = rows("games")
    assert len(verdicts("check", "--rules", rules, table[0]["path"].parent)) == len(table)


@pytest.mark.parametrize(
    "script", sorted(Path(FOLDER or "", "gtp").glob("*.gtp")), ids=lambda it: it.stem
)
def test_what_gtp_controllers_send(script, monkeypatch):
    """A script's first line is its command, and `#? [R]` holds the reply above it to a pattern."""
    monkeypatch.chdir(script.parent)
    first, *lines = script.read_text().splitlines()
    with GtpClient(binary("tianyuan-selfplay"), *first.split()[2:]) as engine:
        reply = None
        for line in lines:
            if line.startswith("#? "):
                assert re.fullmatch(line[4:-1], reply), line
            elif line and not line.startswith("#"):
                reply = engine.send(line)


THROUGH_ONNX = """
import sys, numpy as np, onnxruntime, torch, tianyuan.net

folder, net = sys.argv[1], tianyuan.net.load("built-in")
planes, names = np.load(f"{folder}/planes.npy"), ["policy", "win", "lead", "ownership"]
first = (torch.from_numpy(planes[:2]),)
torch.onnx.export(net, first, f"{folder}/net.onnx", dynamic_shapes=[{0: "batch"}])
session = onnxruntime.InferenceSession(f"{folder}/net.onnx")
outputs = []
for batch in np.split(planes, 20):
    outputs.append(session.run(None, {"planes": batch}))
    with torch.no_grad():
        own = net(torch.from_numpy(batch))
    for name, output in zip(names, outputs[-1]):
        np.testing.assert_allclose(output, getattr(own, name), atol=2e-3)
np.savez(f"{folder}/outputs.npz", **dict(zip(names, map(np.concatenate, zip(*outputs)))))
tianyuan.net.save(net, f"{folder}/back.safetensors")
"""


@pytest.mark.release
def test_a_model_has_the_same_outputs_in_pytorch_in_onnx_runtime_and_back_in_rust(
    with_torch, protos, tmp_path
):
    files = [row["path"].read_bytes() for row in rows("professional")]
    files = [it for it in files if b"AB[" not in it][:250]
    terms = {"rules": "chinese", "komi": 7.5}
    games = [Game.from_sgf(it, moves=moves, **terms) for moves in (9, 50, 101, 150) for it in files]
    np.save(tmp_path / "planes.npy", [game.observation("trainer") for game in games])
    with_torch("-c", THROUGH_ONNX, tmp_path)
    onnx = dict(np.load(tmp_path / "outputs.npz"))

    flags = ["--inference", "tch", "--model", tmp_path / "back.safetensors"]
    with (
        serving_engine(protos, tmp_path / "log", *flags) as engine,
        Client(engine.where["grpc"]) as client,
    ):
        answers = [client.analyze(game, visits=1).analysis for game in games]
    # Rust turns the board at random, which this net is built not to notice.
    rust = np.array([[it.win_rate, it.lead / 10, *it.ownership] for it in answers])
    own = [
        1 / (1 + np.exp(-onnx["win"])),
        onnx["lead"] / 10,
        np.tanh(onnx["ownership"] / 2).reshape(1000, -1),
    ]
    assert np.allclose(rust, np.column_stack(own), atol=5e-3)
    for game, answer, logits in zip(games, answers, onnx["policy"], strict=True):
        assert logits[game.action(answer.moves[0].move)] > logits[game.legal_mask()].max() - 0.01
