"""The `hedona` command: finds the commands, and turns a user's mistake into a few plain lines."""

import logging
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated

import typer

from hedona.cli import commands
from hedona.cli.output import print_any_script
from hedona.core.errors import HedonaError
from hedona.core.spelling import on_command_line
from hedona.core.version import VERSION


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(VERSION)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Value homes from a file of sales or rents."""


def build_app(first_word: str = "") -> typer.Typer:
    """Only the command that `first_word` names, if it names one. The plain list of them all starts faster than Rich."""
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich" if first_word in names else None,
    )
    for name in [first_word] if first_word in names else names:
        import_module(f"{commands.__name__}.{name}").register(app)
    return app


class _Terminated(BaseException):
    """SIGTERM as an exception, so that drafts are removed on the way out. No `except Exception` stops it."""


def _terminate(*_: object) -> None:
    # Supervisors often signal both a process and its group. The second signal must not cut the tidying short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _Terminated


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only the main thread may set a handler
        yield
        return
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake exits with 2, and SIGTERM with 143."""
    words = sys.argv[1:] if arguments is None else arguments
    print_any_script()
    logger = logging.getLogger("hedona")
    handler = logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with on_command_line(), _unwinding_on_sigterm():
            build_app(*words[:1])(words, prog_name="hedona")
    except (HedonaError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except _Terminated:
        typer.echo("Stopped by SIGTERM.", err=True)
        sys.exit(128 + signal.SIGTERM)
    finally:
        logger.removeHandler(handler)
