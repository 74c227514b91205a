"""The `hedona` command: finds the commands, and turns a user's mistake into a few plain lines."""

import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from hedona.cli import commands
from hedona.core.errors import HedonaError
from hedona.core.version import VERSION


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(VERSION)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Value homes from a file of sales or rents."""


def build_app() -> typer.Typer:
    app = typer.Typer(callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    logger = logging.getLogger("hedona")
    handler = logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        build_app()(arguments, prog_name="hedona")
    except (HedonaError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    finally:
        logger.removeHandler(handler)
