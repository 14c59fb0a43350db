"""The wheel, the sdist, and the examples that need PyTorch.

TIANYUAN_TORCH_PYTHON names a Python that has torch and safetensors, if this one has not.
"""

import json
import os
import re
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
import tianyuan
from tianyuan.client import Client

from manual import at, block
from programs import ROOT, run
from training import selfplay, serving_engine, train_serially

pytestmark = pytest.mark.release

PACKAGE, MODEL = ROOT / "training", ROOT / "training" / "models" / "9x9.safetensors"
MANUAL = "docs/python.md"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    out, tools = tmp_path_factory.mktemp("wheel"), Path(sys.executable).parent
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    env = {"CARGO_TARGET_DIR": str(target), "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    flags = ["--no-build-isolation", "--no-deps", "--wheel-dir", out]
    run(tools / "pip", "wheel", *flags, PACKAGE, env=env, timeout=900)
    (file,) = out.glob("*.whl")
    return file


@pytest.fixture(scope="module")
def with_torch(wheel, tmp_path_factory):
    """Runs a Python that has PyTorch and the wheel, in a folder that has only `runs/9x9`."""
    python, site = os.environ.get("TIANYUAN_TORCH_PYTHON", sys.executable), wheel.parent / "site"
    if run(python, "-c", "import safetensors, torch", status=None).returncode:
        pytest.skip(f"{python} has no torch or safetensors; set TIANYUAN_TORCH_PYTHON")
    run(python, "-m", "pip", "install", "--target", site, wheel, timeout=600)
    folder = tmp_path_factory.mktemp("work")
    shutil.copytree(ROOT / "tests/released/format-1/run", folder / "runs/9x9")
    options = {"env": {"PYTHONPATH": str(site)}, "cwd": folder}
    return lambda *arguments, **more: run(python, *arguments, timeout=300, **options, **more)


def test_the_wheel_is_abi3_and_typed_and_has_no_libtorch(wheel):
    assert "-cp311-abi3-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        assert {"tianyuan/py.typed", "tianyuan/_core.pyi"} <= set(archive.namelist())
        (library,) = [name for name in archive.namelist() if ".so" in name]
        assert b"libtorch" not in archive.read(library)


def test_the_sdist_holds_what_it_builds_from(tmp_path):
    run(Path(sys.executable).with_name("maturin"), "sdist", "--out", tmp_path, cwd=PACKAGE)
    (file,) = tmp_path.glob("*.tar.gz")
    run("tar", "-xzf", file, cwd=tmp_path)
    folder = tmp_path / file.name.removesuffix(".tar.gz")
    settings = tomllib.loads((folder / "pyproject.toml").read_text())
    manifest = folder / settings["tool"]["maturin"]["manifest-path"]
    assert (folder / settings["project"]["readme"]).is_file()
    assert (folder / settings["tool"]["maturin"]["python-source"] / "tianyuan/py.typed").is_file()
    for proto in ROOT.glob("proto/**/*.proto"):
        assert (manifest.parent / proto.relative_to(ROOT)).read_bytes() == proto.read_bytes()
    # This fails unless the rules crate is there too, and the lock file still fits.
    run("cargo", "tree", "--locked", "--manifest-path", manifest)


def test_the_manuals_block_on_runs_models_and_the_service_runs(with_torch, server):
    parts = ["import tianyuan", block(MANUAL, "game.play("), block(MANUAL, "tianyuan.net")]
    output = with_torch("-c", at(server.address, "\n".join(parts))).stdout
    counted, served = re.findall(r"^[BW]\+[\d.]+", output, re.MULTILINE)
    assert served == counted


def test_the_example_in_the_nets_docstring_runs(with_torch):
    code = "import doctest, tianyuan.net; print(*doctest.testmod(tianyuan.net))"
    output = with_torch("-c", code).stdout
    assert re.fullmatch(r"0 [1-9]\d*\n", output), output


def test_the_training_example_learns(with_torch):
    output = with_torch(PACKAGE / "examples" / "train_policy.py").stdout
    before, after = map(int, re.findall(r"(\d+) of 64", output))
    assert before < after >= 56


@pytest.mark.parametrize(("size", "komi", "moves"), [((9, 9), 7.5, 41), ((13, 7), -3, 60)])
def test_the_model_example_gives_the_outputs_of_rust(
    with_torch, protos, tmp_path, size, komi, moves
):
    env = tianyuan.BatchEnv(1, size, komi=komi, seed=1)
    for _ in range(moves):
        env.step(env.sample_actions())
    (tmp_path / "game.sgf").write_text(env.game(0).to_sgf())
    example = PACKAGE / "examples" / "load_model.py"
    ours = json.loads(with_torch(example, MODEL, tmp_path / "game.sgf").stdout)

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
    lambda: tianyuan.net.load("s3://runs/big"),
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
    hints = ["give komi=None", "give the komi", "tactical", "from_numpy", "komi has", "copy the"]
    for hint, error in zip(hints, output.splitlines(), strict=True):
        assert hint in error


def test_a_damaged_model_is_refused(with_torch, tmp_path):
    whole = MODEL.read_bytes()
    for content, words in [(whole[:-4], "not a whole"), (whole[:-4] + b"1234", "checksum")]:
        (tmp_path / "model").write_bytes(content)
        load = "import sys, tianyuan.net; tianyuan.net.load(sys.argv[1])"
        assert words in with_torch("-c", load, tmp_path / "model", status=1).stderr


@pytest.mark.usefixtures("with_torch")
def test_what_needs_pytorch_passes_the_type_checker(tmp_path):
    python = os.environ.get("TIANYUAN_TORCH_PYTHON", sys.executable)
    files = [PACKAGE / "python" / "tianyuan" / "net.py", *PACKAGE.glob("examples/*.py")]
    flags = ["--python-executable", python, "--cache-dir", tmp_path, "--follow-imports", "silent"]
    run(
        sys.executable, "-m", "mypy", *flags, "--allow-untyped-calls", *files, cwd=ROOT, timeout=600
    )
