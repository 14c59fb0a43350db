"""What both binaries say of themselves: help, version and shell completions."""

import re

import pytest

from programs import binary, need, run

COMMANDS = {
    "tianyuan": "serve health backup restore check score convert perft bench completions",
    "tianyuan-selfplay": "train learner worker import gtp review match tournament report export "
    "serve bench completions",
}
pytestmark = pytest.mark.parametrize("name", COMMANDS)


def test_each_command_has_help_with_an_example(name):
    listed = re.findall(r"^  ([a-z]+)  ", run(binary(name), "--help").stdout, re.MULTILINE)
    assert listed == [*COMMANDS[name].split(), "help"]
    for command in COMMANDS[name].split():
        usage, example = run(binary(name), command, "--help").stdout.split("Example:")
        assert f"Usage: {name} {command}" in usage
        assert f"{name} {command}" in example
        assert all(flag in usage for flag in re.findall(r"--[a-z-]+", example.split("'")[0]))


def test_version(name):
    assert re.fullmatch(rf"{name} \d+\.\d+\.\d+\S*\n", run(binary(name), "--version").stdout)


@pytest.mark.parametrize(("typed", "offered"), [("ben", "bench"), ("serve --lis", "--listen")])
def test_bash_completes_commands_and_flags(name, typed, offered):
    press_tab = f"""
        source <("$0" completions bash)
        read -r _ _ function _ < <(complete -p {name} | sed 's/-o [a-z]*//g')
        COMP_WORDS=({name} {typed})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        "$function" {name} "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert run(need("bash"), "-c", press_tab, binary(name)).stdout.split() == [offered]


@pytest.mark.parametrize(("shell", "words"), [("zsh", "#compdef"), ("fish", "complete -c")])
def test_other_shells_get_a_script_for_this_name(name, shell, words):
    script = run(binary(name), "completions", shell).stdout
    assert re.search(rf"^{words} {name}\s", script, re.MULTILINE)
