"""The Python package's manual, docstrings and stubs. What needs PyTorch is a release test."""

import ast
import doctest
import importlib
import inspect
import pkgutil
import shutil
import sys
from pathlib import Path

import pytest
import tianyuan
from tianyuan import _core

from manual import PYTHON_PAGES, at, block, blocks
from programs import ROOT, run

FOUND = {it.name for it in pkgutil.iter_modules(tianyuan.__path__) if it.name[0] != "_"}
MODULES = ["tianyuan", *(f"tianyuan.{name}" for name in sorted(FOUND - {"net", "proto"}))]


def documentable(owner, names):
    """Those of its classes, functions and properties that are public, and their members."""
    for name in names:
        thing = getattr(owner, name)
        is_field = inspect.ismemberdescriptor(thing)
        if name[0] != "_" and not is_field and (callable(thing) or inspect.isdatadescriptor(thing)):
            yield f"{owner.__name__}.{name}", thing
            if inspect.isclass(thing):
                yield from documentable(thing, vars(thing))


@pytest.mark.parametrize("page", PYTHON_PAGES)
def test_each_block_of_python_runs(page, tmp_path):
    python = [code for language, code in blocks(page) if language == "python"]
    if page == "docs/python.md":
        for words in ("tianyuan.client", "net.save", "tianyuan.tournament"):
            python.remove(block(page, words))
    assert python
    run(sys.executable, "-W", "error", "-c", "\n".join(python), cwd=tmp_path)


@pytest.mark.parametrize("name", MODULES)
def test_everything_public_has_a_docstring(name):
    module = importlib.import_module(name)
    things = dict(documentable(module, module.__all__))
    assert things
    assert [path for path, thing in things.items() if not inspect.getdoc(thing)] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_the_docstrings_run(name, server, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/released/format-1/run", tmp_path / "runs/9x9")
    monkeypatch.chdir(tmp_path)
    module, runner = importlib.import_module(name), doctest.DocTestRunner(verbose=False)
    for path, thing in documentable(module, module.__all__):
        text = at(server.address, thing.__doc__ or "")
        runner.run(doctest.DocTestParser().get_doctest(text, vars(module), path, None, None))
    assert runner.tries
    assert not runner.failures


def test_the_stubs_match_the_binding(tmp_path):
    run(sys.executable, "-m", "mypy.stubtest", "tianyuan._core", cwd=tmp_path, timeout=300)


@pytest.mark.parametrize("name", ["Count", "Game", "Snapshot"])
def test_an_editor_shows_the_same_words_as_help(name):
    stubs = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    (stub,) = [it for it in stubs.body if isinstance(it, ast.ClassDef) and it.name == name]
    compiled = getattr(_core, name)
    assert ast.get_docstring(stub) == inspect.getdoc(compiled)
    for member in stub.body:
        if isinstance(member, ast.FunctionDef) and member.name[0] != "_":
            assert ast.get_docstring(member) == inspect.getdoc(getattr(compiled, member.name))
