"""Why a picture cannot be encoded."""

from pathlib import Path

from hedona.core.errors import HedonaError

MISSING, UNREADABLE, OVERSIZED = "missing", "unreadable", "oversized"


class PictureError(HedonaError):
    """One picture cannot be used. `fault` says why in a word or two, for a flag."""

    def __init__(self, path: str | Path, fault: str) -> None:
        super().__init__(f"The picture {path} is {fault}.")
        self.fault = fault
