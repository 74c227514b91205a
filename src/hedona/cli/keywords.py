"""Input flags for the commands that only pass them on to the Python API."""

import functools
from collections.abc import Callable
from typing import Any

from hedona.cli.options import with_inputs
from hedona.core.options import Inputs


def with_input_keywords(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every input flag. Those that were typed arrive in its `**inputs`, as the API takes them."""
    defaults = vars(Inputs())

    @functools.wraps(with_inputs(command))  # for its signature, from which Typer makes the flags
    def passed_on(**given: Any) -> None:
        untyped = {name for name, default in defaults.items() if given[name] in (None, [], default)}
        command(**{name: value for name, value in given.items() if name not in untyped})

    return passed_on
