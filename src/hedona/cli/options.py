"""Flags that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any, get_args, get_origin

import typer

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs

AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Level = Annotated[float, typer.Option(help="The share of prices that ranges should hold.")]
Market = Annotated[str | None, typer.Option(metavar="KIND", help="uniform, mixed or rural: it sets the accepted COD.")]
Blind = Annotated[bool, typer.Option("--blind", help="Leave each home's own earlier prices out, as for a roll.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run from Parquet on this Ray cluster, or local.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model.")]


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """Values are read as JSON where they can be, and as text otherwise."""
    settings = {}
    for pair in pairs or []:
        name, equals, text = pair.partition("=")
        if not equals:
            raise HedonaError(f"--set takes NAME=VALUE, not '{pair}'.")
        try:
            settings[name] = json.loads(text)
        except json.JSONDecodeError:
            settings[name] = text
    return settings


def _flag(field: Field[Any], panel: str | None) -> inspect.Parameter:
    repeats = get_origin(field.type) is tuple
    annotation = list[get_args(field.type)[0]] | None if repeats else field.type  # type: ignore[misc]
    option = typer.Option(help=field.metadata["help"], metavar=field.metadata["metavar"], rich_help_panel=panel)
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if repeats else field.default,
        annotation=Annotated[annotation, option],
    )


_INPUT_FLAGS = [_flag(field, group.__doc__) for group in reversed(Inputs.__bases__) for field in fields(group)]


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every input flag, gathered into its `inputs: Inputs` parameter."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        inputs = Inputs.of(**{flag.name: given.pop(flag.name) for flag in _INPUT_FLAGS})
        command(inputs=inputs, **given)

    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "inputs"]
    gathered.__signature__ = signature.replace(parameters=own + _INPUT_FLAGS)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in own + _INPUT_FLAGS}
    return gathered
