"""The reference of the commands, from their own definitions."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from typer.main import get_command

from hedona.cli.app import build_app
from hedona.core.options import Inputs
from tools.manual.markdown import prose, table

INTRODUCTION = """\
# Commands

`hedona COMMAND --help` prints the same. Messages go to standard error, and a mistake in the input exits with 2.
An option marked … can be repeated."""

INPUTS_INTRODUCTION = """\
## Input options

These say how to read a table, and what comes with it. None is needed for an ordinary file. In Python each is a keyword:
`--date-order dmy` is `date_order="dmy"`."""


def leaf_commands(group: Any = None, words: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    """Every command that can be run, by its words, such as ("fetch", "street")."""
    group = group or get_command(build_app())
    leaves: dict[tuple[str, ...], Any] = {}
    for name, command in sorted(group.commands.items()):
        is_group = hasattr(command, "commands")
        leaves |= leaf_commands(command, (*words, name)) if is_group else {(*words, name): command}
    return leaves


def _is_input(parameter: Any) -> bool:
    return parameter.rich_help_panel in {group.__doc__ for group in Inputs.__bases__}


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.name).upper()
    if parameter.is_flag:
        # A switch that is off unless given needs no way to turn it off.
        return ", ".join(parameter.opts + parameter.secondary_opts * (parameter.default is not False))
    placeholder = parameter.metavar or {int: "N", float: "NUMBER"}.get(type(parameter.default), "VALUE")
    return f"{', '.join(parameter.opts)} {placeholder.replace('|', '/')}"


def _row(parameter: Any) -> tuple[str, str]:
    meaning = prose(parameter.help or "")
    if parameter.default is True:
        meaning += " On by default."
    if not getattr(parameter, "is_flag", False) and parameter.default not in (None, (), ""):
        meaning += f" Default: `{parameter.default}`."
    return f"`{_spelling(parameter)}`" + " …" * parameter.multiple, meaning.strip()


def _usage(words: tuple[str, ...], parameters: list[Any]) -> str:
    parts = ["hedona", *words]
    for parameter in sorted(parameters, key=lambda parameter: parameter.param_type_name != "argument"):
        if parameter.param_type_name == "argument":
            parts.append(_spelling(parameter) if parameter.required else f"[{_spelling(parameter)}]")
        elif parameter.required:
            parts.append(_spelling(parameter).rpartition(", ")[2])
    return " ".join(parts)


def command_blocks() -> Iterator[str]:
    commands = leaf_commands()
    summaries = {words: prose(command.help.partition("\n\n")[0]) for words, command in commands.items()}
    yield INTRODUCTION
    yield table(["Command", "Job"], [(f"[{' '.join(w)}](#{'-'.join(w)})", job) for w, job in summaries.items()])

    for words, command in commands.items():
        own = [parameter for parameter in command.params if not _is_input(parameter)]
        yield f"## {' '.join(words)}"
        yield f"    {_usage(words, own)}"
        yield table(["Option", "Meaning"], map(_row, own))
        if len(own) < len(command.params):
            yield "It also takes the [input options](#input-options)."

    yield INPUTS_INTRODUCTION
    inputs = {parameter.name: parameter for parameter in commands["fit",].params}
    for group in reversed(Inputs.__bases__):
        yield table([str(group.__doc__), "Meaning"], [_row(inputs[field.name]) for field in fields(group)])
