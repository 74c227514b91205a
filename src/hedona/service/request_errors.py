"""Why a request is refused, in the shape that FastAPI's clients expect."""

from collections.abc import Sequence
from typing import Any, Self

from fastapi.responses import JSONResponse

from hedona.core.errors import OptionNeededError

MAX_PROBLEMS = 50
_LONGEST_NAME = 200
Place = Sequence[str | int]


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def visitors_words(error: Exception) -> str:
    """An error for someone who has neither a command line nor Python, and so cannot pass an option."""
    return error.without_options if isinstance(error, OptionNeededError) else str(error)


class RequestError(Exception):
    """Each problem is a place in the request and a sentence that names it."""

    def __init__(self, problems: Sequence[tuple[Place, str]], status: int = 422) -> None:
        super().__init__(problems[0][1])
        self.problems, self.status = problems[:MAX_PROBLEMS], status

    @classmethod
    def of(cls, message: str, *place: str | int, status: int = 422) -> Self:
        return cls([(place, message)], status)

    @property
    def response(self) -> JSONResponse:
        detail: list[dict[str, Any]] = []
        for place, message in self.problems:
            parts = [_printable(part[:_LONGEST_NAME]) if isinstance(part, str) else part for part in place]
            loc = ["body", *parts] if self.status == 422 else parts
            detail.append({"loc": loc, "msg": _printable(message), "type": "value_error"})
        headers = {"WWW-Authenticate": "Bearer"} if self.status == 401 else None
        return JSONResponse({"detail": detail}, self.status, headers)
