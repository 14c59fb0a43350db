"""The wheel and the sdist."""

import os
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from programs import ROOT, run

pytestmark = pytest.mark.release

PACKAGE = ROOT / "training"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    out, tools = tmp_path_factory.mktemp("wheel"), Path(sys.executable).parent
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    env = {"CARGO_TARGET_DIR": str(target), "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    flags = ["--no-build-isolation", "--no-deps", "--wheel-dir", out]
    run(tools / "pip", "wheel", *flags, PACKAGE, env=env, timeout=900)
    (file,) = out.glob("*.whl")
    return file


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
