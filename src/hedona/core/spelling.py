"""Options as their user would type them: flags on the command line, and keywords in Python."""

from collections.abc import Iterator
from contextlib import contextmanager

_on_command_line = False


@contextmanager
def on_command_line() -> Iterator[None]:
    """While a command runs, messages name flags. This holds for the whole process, so for its threads too."""
    global _on_command_line
    before = _on_command_line
    _on_command_line = True
    try:
        yield
    finally:
        _on_command_line = before


def spell(keyword: str, value: object = None) -> str:
    """An option, with a value if one is given, for a message.

    >>> spell("date_order"), spell("date_order", "dmy")
    ('date_order=', "date_order='dmy'")
    >>> with on_command_line():
    ...     spell("date_order"), spell("date_order", "dmy")
    ('--date-order', '--date-order dmy')
    """
    if not _on_command_line:
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = "--" + keyword.replace("_", "-")
    return flag if value is None or value is True else f"{flag} {value}"
