"""A source as a user writes it: `[KIND=]PATH[,NAME=VALUE...]`, where a layer's conditions may also compare."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from hedona.core.errors import HedonaError

_KIND = re.compile(r"([^\W\d][\w -]*)=(.+)")
_LAST_CLAUSE = re.compile(r"(.+),([^,=<>!]+)(>=|<=|!=|==?|>|<)([^,]*)")


class Clause(NamedTuple):
    name: str
    operator: str
    value: str


@dataclass(frozen=True)
class Spec:
    kind: str | None
    path: Path
    clauses: tuple[Clause, ...]

    @classmethod
    def parse(cls, given: str | Path) -> Self:
        text, kind = str(given), None
        if not Path(text).exists() and (named := _KIND.fullmatch(text)):
            kind, text = re.sub(r"[ -]+", "_", named[1].strip().lower()), named[2].strip()
        clauses: list[Clause] = []
        while not Path(text).expanduser().exists() and (last := _LAST_CLAUSE.fullmatch(text)):
            text = last[1]
            clauses.insert(0, Clause(last[2].strip(), last[3].replace("==", "="), last[4].strip()))
        path = Path(text).expanduser()
        if not path.exists():
            raise HedonaError(f"There is no file or folder {path}.")
        return cls(kind, path, tuple(clauses))

    def settings(self, *known: str) -> dict[str, str]:
        """The clauses of a source that takes no conditions."""
        for name, operator, _ in self.clauses:
            if name not in known or operator != "=":
                raise HedonaError(f"{self.path.name} has no setting '{name}{operator}'. It takes {'=, '.join(known)}=.")
        return {clause.name: clause.value for clause in self.clauses}

    def setting(self, name: str) -> str | None:
        return next((clause.value for clause in self.clauses if clause.name == name), None)

    def number(self, name: str) -> float | None:
        text = self.setting(name)
        if text is not None and not re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", text):
            raise HedonaError(f"{name}= of {self.path.name} takes a number, not '{text}'.")
        return None if text is None else float(text)
