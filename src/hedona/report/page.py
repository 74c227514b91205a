"""A report as plain data, and the one place where it becomes HTML."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hedona.core.version import VERSION
from hedona.files.atomic import atomic_file
from hedona.report.formatting import day


@dataclass(frozen=True)
class Text:
    """`style` is plain, note, warning or quote."""

    words: str
    style: str = "plain"


@dataclass(frozen=True)
class Points:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Names with their entries. As `headline` figures they are set large."""

    pairs: Sequence[tuple[str, str]]
    headline: bool = False


@dataclass(frozen=True)
class Table:
    """The first `text_columns` are set flush left, and the rows in `totals` in bold."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    totals: Sequence[int] = ()
    wide: bool = False


@dataclass(frozen=True)
class Chart:
    """`svg` comes from Matplotlib, which has escaped its text."""

    title: str
    svg: Markup
    note: str = ""


@dataclass(frozen=True)
class Pictures:
    """Each is a caption and a JPEG in base 64."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Verdict:
    """A value with its range. `place` is how far along the range the value lies, from 0 to 1."""

    value: str
    low: str
    high: str
    place: float
    level: str
    confidence: str
    facts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Signature:
    """Lines for the valuer to sign on."""


Block: TypeAlias = Text | Points | Facts | Table | Chart | Pictures | Verdict | Signature


@dataclass(frozen=True)
class Section:
    """A block that is None is left out, and so is a section that has no other."""

    title: str
    blocks: Sequence[Block | None]
    lead: str = ""


@dataclass(frozen=True)
class Chapter:
    """Each starts on a new sheet of paper."""

    kind: str
    title: str
    sections: Sequence[Section] = field(default_factory=tuple)


@cache
def _templates() -> Environment:
    loader = PackageLoader("hedona.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    return environment


def write_page(chapters: Sequence[Chapter], path: Path, notice: str = "") -> Path:
    """One file that needs nothing else. `notice` stands at the head of every chapter."""
    facts = {"chapters": chapters, "notice": notice, "today": day(date.today()), "version": VERSION}
    with atomic_file(path) as draft:
        draft.write_text(_templates().get_template("page.html").render(facts), encoding="utf-8")
    return path
