"""Running the examples of the tutorial and the guides, and writing what they give into their pages.

On those pages, in order and in one folder:

- A fenced `sh` or `python` block is run. An indented block is not.
- A fenced `console` block holds one command after "$ ", and gets its output. `<!-- from: WORDS -->` on the line above
  leaves out what comes before those words.
- `<!-- table: FILE COLUMN,COLUMN ROWS -->` is followed by a table, which gets the first rows of that CSV file.
"""

import io
import os
import re
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import polars as pl

from hedona.cli.app import main
from tools.manual import DOCS
from tools.manual.markdown import table

# The guides go on in the folder where the tutorial ends.
EXAMPLE_PAGES = [DOCS / "tutorial.md", *sorted((DOCS / "guides").glob("*.md"))]

FENCED = r"(?:<!-- from: (?P<start>[^\n]*) -->\n)?```(?P<language>sh|console|python)\n(?P<code>.*?)```\n"
TABLE = (
    r"(?P<directive><!-- table: (?P<file>\S+) (?P<columns>\S+) (?P<rows>\d+) -->\n)(?:\n(?P<table>(?:\|[^\n]*\n)+))?"
)
EXAMPLE = re.compile(f"{FENCED}|{TABLE}", re.DOTALL)
# Smaller numbers, such as years, get no separator.
LEAST_AMOUNT = 10_000


def command_lines(code: str) -> list[str]:
    """A block's commands, each on one line."""
    return [line for line in re.sub(r" *\\\n *", " ", code).splitlines() if line.strip()]


def _run_command(line: str) -> str:
    """All that the command printed, as a terminal would show it."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "cd":
        os.chdir(*arguments)
        return ""
    if program != "hedona":
        raise ValueError(f"An example may run only hedona and cd: {line}")
    printed = io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            main(arguments)
    except SystemExit as stop:
        if stop.code:
            raise RuntimeError(f"{line}\n{printed.getvalue()}") from None
    return printed.getvalue()


def _cell(content: object) -> str:
    if isinstance(content, int | float) and abs(content) >= LEAST_AMOUNT:
        return f"{content:,.0f}"
    if isinstance(content, float):
        return f"{round(content, 3):zg}"
    return "" if content is None else str(content)


def _refreshed(example: re.Match[str]) -> str:
    if example["directive"]:
        rows = pl.read_csv(example["file"]).select(example["columns"].split(",")).head(int(example["rows"]))
        cells = [[_cell(content) for content in row] for row in rows.iter_rows()]
        return f"{example['directive']}\n{table(rows.columns, cells)}\n"

    if example["language"] == "console":
        command = example["code"].partition("\n")[0]
        printed = _run_command(command.removeprefix("$ "))
        printed = printed[printed.index(example["start"] or "") :]
        shown = "\n".join(line.rstrip() for line in printed.rstrip().splitlines())
        return example[0].replace(example["code"], f"{command}\n{shown}\n")

    if example["language"] == "python":
        exec(example["code"], {})
    else:
        for line in command_lines(example["code"]):
            _run_command(line)
    return example[0]


def run_examples(folder: Path) -> dict[Path, str]:
    """Each page with the output that its examples give now. They write their files in `folder`."""
    with chdir(folder):
        return {page: EXAMPLE.sub(_refreshed, page.read_text(encoding="utf-8")) for page in EXAMPLE_PAGES}
