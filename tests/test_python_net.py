"""`tianyuan.net`, which needs PyTorch."""

import json
import re

import numpy as np
import pytest
import tianyuan
from tianyuan.client import Client

from manual import at, block, changed
from programs import ROOT
from training import models, safetensors, selfplay, serving_engine, train_serially

pytestmark = pytest.mark.release

PACKAGE, MODEL = ROOT / "training", ROOT / "training" / "models" / "9x9.safetensors"
MANUAL = "docs/python.md"


def test_the_manuals_block_on_runs_models_and_the_service_runs(with_torch, server):
    parts = ["import tianyuan", block(MANUAL, "game.play("), block(MANUAL, "tianyuan.client")]
    output = with_torch("-c", at(server.address, "\n".join(parts))).stdout
    counted, served = re.findall(r"^[BW]\+[\d.]+", output, re.MULTILINE)
    assert served == counted


def test_the_example_in_the_nets_docstring_runs(with_torch):
    code = "import doctest, tianyuan.net; print(*doctest.testmod(tianyuan.net))"
    output = with_torch("-c", code).stdout
    assert re.fullmatch(r"0 [1-9]\d*\n", output), output


@pytest.mark.parametrize(("size", "komi", "moves"), [((9, 9), 7.5, 41), ((13, 7), -3, 60)])
def test_the_model_example_gives_the_outputs_of_rust(
    with_torch, protos, tmp_path, size, komi, moves
):
    env = tianyuan.BatchEnv(1, size, komi=komi, seed=1)
    for _ in range(moves):
        env.step(env.sample_actions())
    (tmp_path / "game.sgf").write_text(env.game(0).to_sgf())
    example = PACKAGE / "examples" / "load_model.py"
    ours = json.loads(with_torch(example, "built-in", tmp_path / "game.sgf").stdout)

    engine = serving_engine(protos, tmp_path / "log", "--inference", "tch")
    with engine as serving, Client(serving.where["grpc"]) as client:
        rust = client.analyze(env.game(0), visits=1).analysis
    # Rust turns the board at random, which this net is built not to notice.
    assert np.allclose(ours["ownership"], rust.ownership, atol=1e-3)
    assert (ours["win_rate"], ours["lead"]) == pytest.approx((rust.win_rate, rust.lead), abs=1e-2)
    assert ours["priors"][rust.moves[0].move] == pytest.approx(rust.moves[0].prior, abs=1e-2)


SAMPLES_AND_GAMES = """
import sys, numpy as np, torch, tianyuan.net, tianyuan.runs

games = list(tianyuan.runs.Run(sys.argv[1]).games())
positions = [game.game(moves=moves) for game in games for moves in game.searched]
observed = torch.from_numpy(np.stack([it.observation("tactical") for it in positions]))
komi = torch.from_numpy(np.array([it.komi for it in positions], np.float64))
exported = torch.from_numpy(np.load(sys.argv[2])["planes"])

net = tianyuan.net.load(sys.argv[1])
ours, theirs = net(exported, komi=None), net(observed, komi)
for name in ["policy", "win", "lead", "ownership"]:
    torch.testing.assert_close(getattr(ours, name), getattr(theirs, name))
for wrong in [
    lambda: net(exported, 7.5),
    lambda: net(observed, None),
    lambda: net(observed[:, :17], 7.5),
    lambda: net(observed.numpy(), 7.5),
    lambda: net(observed, komi[:, None]),
    lambda: tianyuan.net.save(torch.nn.ReLU(), "never"),
]:
    try:
        wrong()
    except (TypeError, ValueError) as error:
        print(error)
"""


def test_the_net_takes_exported_samples_and_refuses_a_mix_up(with_torch, tmp_path):
    train_serially(tmp_path / "run", "--games", 10)
    selfplay("export", "--run", tmp_path / "run", "--samples", tmp_path)
    output = with_torch("-c", SAMPLES_AND_GAMES, tmp_path / "run", tmp_path / "00001.npz").stdout
    hints = ["give komi=None", "give the komi", "tactical", "from_numpy", "komi has", "not a ReLU"]
    for hint, error in zip(hints, output.splitlines(), strict=True):
        assert hint in error


def test_a_damaged_model_is_refused(with_torch, tmp_path):
    whole = MODEL.read_bytes()
    for content, words in [(whole[:-4], "not a whole"), (whole[:-4] + b"1234", "checksum")]:
        (tmp_path / "model").write_bytes(content)
        load = "import sys, tianyuan.net; tianyuan.net.load(sys.argv[1])"
        assert words in with_torch("-c", load, tmp_path / "model", status=1).stderr


RECORDED = """
import torch, tianyuan, tianyuan.net

def planes(games, size, moves):
    env = tianyuan.BatchEnv(games, size, planes="tactical", seed=moves)
    return torch.from_numpy([env.step(env.sample_actions()) for _ in range(moves)][-1].observation)

net, komi, first = tianyuan.net.load(), torch.tensor(7.0), planes(8, 9, 1)
traced = torch.jit.trace(net, (first, komi))
exported = torch.export.export(net, (first, komi)).module()
for games, size, copy in [(3, 13, traced), (8, 9, traced), (8, 9, exported)]:
    later = planes(games, size, size * size), komi + 0.5
    ours, theirs = net(*later), copy(*later)
    for place, name in enumerate(["policy", "win", "lead", "ownership"]):
        copied = theirs[place] if copy is traced else getattr(theirs, name)
        torch.testing.assert_close(copied, getattr(ours, name))

# Chains that wind through the whole of the largest board, and many that branch.
snake = torch.ones(25, 25)
snake[1::4, 1:], snake[3::4, :-1] = 0, 0
torch.manual_seed(0)
boards = [snake, snake.T, snake.flip(0), snake.T.flip(0, 1), *(torch.rand(40, 25, 25) < 0.62) * 1.0]
for board, found in zip(boards, tianyuan.net._chains(torch.stack(boards))[:, 0].tolist()):
    stones, expected = set(map(tuple, board.nonzero().tolist())), list(range(625))
    while stones:
        stones.remove(start := min(stones))
        for row, column in (chain := [start]):
            expected[25 * row + column] = 25 * start[0] + start[1]
            beside = {(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)}
            chain += stones & beside
            stones -= beside
    assert found == expected
print(len(boards))
"""


def test_a_traced_or_exported_net_is_right_on_other_positions(with_torch):
    assert with_torch("-c", RECORDED).stdout == "44\n"


def test_a_net_that_pytorch_has_trained_goes_back_to_rust(with_torch, tmp_path):
    shorter = {
        "mine.safetensors": tmp_path / "mine.safetensors",
        "mine.onnx": tmp_path / "mine.onnx",
    }
    with_torch("-c", changed(block(MANUAL, "net.save"), shorter))
    header, weights = safetensors(tmp_path / "mine.safetensors")
    assert weights != safetensors(ROOT / "training/models/mixed.safetensors")[1]
    train_serially(tmp_path / "run", "--games", 1, "--init", tmp_path / "mine.safetensors")
    assert (
        safetensors(models(tmp_path / "run")[0])[0]["__metadata__"]["blocks"]
        == header["__metadata__"]["blocks"]
    )
    played = selfplay("match", f"{tmp_path}/mine.safetensors@1", "random", "--games", 4, "--json")
    assert json.loads(played.stdout)["wins"] == 4


def test_a_model_that_is_saved_unchanged_has_the_same_tensors_and_metadata(with_torch, tmp_path):
    models = {"one-board": MODEL, "mixed": MODEL.with_name("mixed.safetensors")}
    saves = [f"net.save(net.load('{it}'), '{tmp_path / name}')" for name, it in models.items()]
    with_torch("-c", "; ".join(["import tianyuan.net as net", *saves]))
    for name, model in models.items():
        assert safetensors(tmp_path / name) == safetensors(model)
