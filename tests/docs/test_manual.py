"""The manual is true to the code. Where a test here finds it stale, `make docs` brings it up to date."""

import re
import shlex
import subprocess
import sys

import pytest

from tools.manual import DOCS
from tools.manual.commands import leaf_commands
from tools.manual.examples import EXAMPLE, EXAMPLE_PAGES, command_lines, run_examples
from tools.manual.reference import reference_pages

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]
# Another processor rounds differently, so that the model's figures move a little and close ranks can swap.
STEADY_COLUMNS = {"value", "low", "high", "ltv"}
TOLERANCE = 0.05


def read(page):
    return page.read_text(encoding="utf-8")


def test_the_reference_is_current():
    for page, text in reference_pages().items():
        assert read(page) == text, "Run `make docs`."


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    return run_examples(tmp_path_factory.mktemp("manual"))


def wording(printed):
    return re.sub(r"[\d.,─\s]+", " ", printed)


def columns(table):
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return {name: [row[place] for row in rows] for place, name in enumerate(header)}


def numbers(cells):
    return [float(cell.replace(",", "")) for cell in cells]


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.stem)
def test_the_examples_run_and_give_what_is_shown(refreshed, page):
    for shown, given in zip(EXAMPLE.finditer(read(page)), EXAMPLE.finditer(refreshed[page]), strict=True):
        if not shown["directive"]:
            assert wording(shown["code"]) == wording(given["code"]), "Run `make docs`."
            continue
        shown_columns, given_columns = columns(shown["table"]), columns(given["table"])
        assert shown_columns.keys() == given_columns.keys()
        for name in shown_columns.keys() & STEADY_COLUMNS:
            assert numbers(shown_columns[name]) == pytest.approx(numbers(given_columns[name]), rel=TOLERANCE)
        for name in shown_columns.keys() & {"id", "check"}:
            assert shown_columns[name] == given_columns[name]


def test_what_the_text_says_of_the_examples_is_so(refreshed):
    def table(page, column):
        tables = (columns(found["table"]) for found in EXAMPLE.finditer(refreshed[DOCS / page]) if found["directive"])
        return next(found for found in tables if column in found)

    values = table("tutorial.md", "flags")
    assert [bool(price) for price in values["last_sale_price"]] == [False, False, True, False, False]
    assert (values["confidence"][4], values["flags"][4]) == ("low", "area_m2 far outside the sales")

    checks = table("guides/assessor.md", "check")
    assert checks["verdict"][checks["check"].index("vertical_equity")] == "fail"

    methods = table("guides/esg.md", "method")
    raw_low, *_, low = numbers(methods["low_pct"])
    true_premium = 2
    assert low < true_premium < numbers(methods["high_pct"])[-1]
    assert raw_low > true_premium


def test_every_command_in_the_manual_has_the_options_that_it_is_given():
    commands = leaf_commands()
    lines = [line.strip().removeprefix("$ ") for page in PAGES for line in command_lines(read(page))]
    examples = [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"hedona [a-z]", line)]
    assert len(examples) > len(commands)
    for words in examples:
        command = commands.get(tuple(words[:1])) or commands[tuple(words[:2])]
        known = {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= known, words


def test_every_output_column_is_explained(valuer, town):
    values = valuer.value(town.sales[-2:].rename({"price": "owed"}), comparables=1, drivers=1, loan="owed")
    explained = set(re.findall(r"`(\w+)`", read(DOCS / "reference" / "columns.md")))
    assert {name.replace("_1", "_N") for name in values.columns} - explained == {"id"}


def test_the_readme_links_to_pages_that_exist():
    targets = re.findall(r"docs/[\w./-]+\.(?:md|png)", read(PAGES[0]))
    assert targets
    assert [target for target in targets if not (DOCS.parent / target).exists()] == []


def test_the_site_builds_with_no_broken_link(tmp_path):
    pytest.importorskip("mkdocs")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    assert (tmp_path / "tutorial" / "index.html").exists()
