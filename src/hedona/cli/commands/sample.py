"""`hedona sample`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from hedona.files.output_folder import OutputFolder

log = logging.getLogger(__name__)

NOTICE = "Generated data: these homes, prices, assessments and loans were made by a program, and are not real."


def sample(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Their folder.")] = Path("sample"),
) -> None:
    """Write the small generated tables that the manual's examples use."""
    from hedona.demo.samples import sample_tables
    from hedona.tables.io.writing import write_table

    tables = sample_tables()
    with OutputFolder(output, "sample").writing() as draft:
        (draft / "GENERATED.txt").write_text(f"{NOTICE}\n", encoding="utf-8")
        for name, table in tables.items():
            write_table(table, draft / name)
    log.info("Wrote %s in %s. None of it is real.", ", ".join(tables), output)


def register(app: typer.Typer) -> None:
    app.command()(sample)
