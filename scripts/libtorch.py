"""Finds or installs the libtorch that tch needs, and links it at the path given.

The first source that works wins: $LIBTORCH; the user's PyTorch, if its version matches;
PyTorch's CUDA build, where there is a GPU; conda-forge's CPU build; PyTorch from PyPI.
"""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

VERSION = "2.13.0"  # The one that the tch in crates/selfplay/Cargo.toml is written for.
RATTLER = "py-rattler==0.30.0"
ASK_PYTORCH = "import torch; print(torch.__version__); print(torch.__path__[0])"


class UnavailableError(Exception):
    """A source has no usable libtorch."""


def checked(root: Path) -> Path:
    """Returns `root` if it holds libtorch's headers and libraries."""
    if not any((root / "lib").glob("libtorch.*")) or not (root / "include" / "torch").is_dir():
        raise UnavailableError(f"{root} has no lib/libtorch.* or no include/torch")
    return root.resolve()


def pytorch_of(python: str | Path) -> Path:
    """Returns the folder of that interpreter's PyTorch."""
    asked = subprocess.run([python, "-c", ASK_PYTORCH], capture_output=True, text=True, check=False)
    if asked.returncode != 0:
        raise UnavailableError("not installed")
    version, folder = asked.stdout.strip().splitlines()[-2:]
    if version.split("+")[0] != VERSION:
        raise UnavailableError(f"it is {version}, not {VERSION}")
    return checked(Path(folder))


def users_pytorch(_: Path) -> Path:
    return pytorch_of(sys.executable)


def pip_install(environment: Path, *arguments: str | Path) -> Path:
    """Installs with the pip of a virtual environment, and returns that one's interpreter."""
    python = environment / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pip: list[str | Path] = [python, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", *arguments], check=True)
    return python


def pypi(tools: Path) -> Path:
    return pytorch_of(pip_install(tools / "pytorch", f"torch=={VERSION}"))


def cuda(tools: Path) -> Path:
    smi = shutil.which("nvidia-smi")
    gpus = subprocess.run([smi, "-L"], capture_output=True, check=False).stdout if smi else b""
    if not gpus.startswith(b"GPU"):
        raise UnavailableError("no NVIDIA GPU")
    return pypi(tools)  # On Linux, PyPI's wheel is the CUDA build.


def conda_forge(tools: Path) -> Path:
    packages = tools / "rattler" / "packages"
    pip_install(packages.parent, "--upgrade", "--target", packages, RATTLER)
    sys.path.insert(0, str(packages))
    import rattler  # noqa: PLC0415 (it has only now been installed)

    prefix = tools / "conda"
    build = "cpu_mkl*" if platform.machine() == "x86_64" else "cpu_generic*"

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"libtorch =={VERSION} {build}"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())

    asyncio.run(install())
    return checked(prefix)


SOURCES: dict[str, Callable[[Path], Path]] = {
    "your PyTorch": users_pytorch,
    "PyTorch's CUDA build": cuda,
    "conda-forge's CPU build": conda_forge,
    "PyTorch from PyPI": pypi,
}


def find(tools: Path) -> Path:
    if given := os.environ.get("LIBTORCH"):
        try:
            return checked(Path(given))
        except UnavailableError as error:
            sys.exit(f"error: LIBTORCH is set, but {error}")
    reasons = []
    for name, source in SOURCES.items():
        print(f"libtorch {VERSION}: trying {name}", file=sys.stderr)
        try:
            return source(tools)
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the next source may work)
            reasons.append(f"  {name}: {error}")
    advice = f"Download libtorch {VERSION} from pytorch.org and set LIBTORCH to its folder."
    sys.exit("\n".join([f"error: found no libtorch {VERSION}", *reasons, advice]))


def main() -> None:
    link = Path(sys.argv[1]).absolute()
    if link.exists() and not os.environ.get("LIBTORCH"):
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    root = find(link.parent)
    if link.resolve() != root:
        link.unlink(missing_ok=True)
        link.symlink_to(root)


if __name__ == "__main__":
    main()
