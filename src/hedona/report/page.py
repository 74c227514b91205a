"""A report as plain data, and the one place where it becomes HTML."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hedona.core.version import VERSION
from hedona.files.atomic import atomic_file
from hedona.report.formatting import day, width_in_letters
from hedona.report.terms import terms_in

MAX_RUNNING_HEAD = 80
MAX_FIGURE_LETTERS = 16
MAX_WORD_LETTERS = 22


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
    """The first `text_columns` are set flush left, and the rows in `totals` in bold.

    A cell's later lines are set in grey. The cells in `alerts`, by row and column, are highlighted.
    An `even` table gives its figures columns of one width.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    totals: Sequence[int] = ()
    wide: bool = False
    alerts: Collection[tuple[int, int]] = ()
    even: bool = False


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

    title: str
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
    """Each starts on a new sheet of paper. `data` says what it rests on."""

    kind: str
    title: str
    sections: Sequence[Section] = field(default_factory=tuple)
    data: str = ""

    @property
    def terms(self) -> list[tuple[str, str]]:
        """The terms of the trade that it uses, each with its meaning."""
        return terms_in(text for section in self.sections for text in _words_of(section))


def _words_of(section: Section) -> Iterator[str]:
    """A section's headings, labels and notes. A home's description is not among them."""
    yield from (section.title, section.lead)
    for block in section.blocks:
        if isinstance(block, Table):
            yield from (block.title, block.note, *block.header, *(row[0] for row in block.rows))
        elif isinstance(block, Chart):
            yield from (block.title, block.note, *re.findall(r">([^<>]+)</text>", block.svg))
        elif isinstance(block, Facts):
            yield from (name for name, _ in block.pairs)


def _wrapping(text: str) -> list[str]:
    """A cell's styles. A figure is kept on one line, longer words may wrap, and a very long word may break."""
    styles = ["words"] if max(map(width_in_letters, text.split("\n"))) > MAX_FIGURE_LETTERS else []
    return styles + ["unbroken"] * any(len(word) > MAX_WORD_LETTERS for word in text.split())


def _css_text(text: str) -> Markup:
    """Text for a string in a style sheet, with every character that could end the string or the sheet escaped."""
    line = text if len(text) <= MAX_RUNNING_HEAD else text[: MAX_RUNNING_HEAD - 1] + "…"
    return Markup("".join(letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in line))


@cache
def _templates() -> Environment:
    loader = PackageLoader("hedona.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda block: type(block).__name__.lower()
    environment.filters["css_text"] = _css_text
    environment.globals["wrapping"] = _wrapping
    return environment


def write_page(chapters: Sequence[Chapter], path: Path, notice: str = "") -> Path:
    """One file that needs nothing else. `notice` stands at the head of every chapter."""
    facts = {"chapters": chapters, "notice": notice, "today": day(date.today()), "version": VERSION}
    with atomic_file(path) as draft:
        draft.write_text(_templates().get_template("page.html").render(facts), encoding="utf-8")
    return path
