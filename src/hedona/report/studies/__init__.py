"""Reports on the results of the studies, a chapter each."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hedona.core.errors import HedonaError
from hedona.core.options.keywords import PathLike
from hedona.files.output_folder import OutputFolder
from hedona.report.data_line import data_line
from hedona.report.page import Chapter, write_page
from hedona.report.studies.audit import audit_chapter
from hedona.report.studies.evaluation import evaluation_chapter
from hedona.report.studies.explanation import explanation_chapter
from hedona.report.studies.local_index import index_chapter
from hedona.report.studies.portfolio import portfolio_chapter
from hedona.report.studies.premiums import premiums_chapter
from hedona.studies.audit import Audit
from hedona.studies.evaluation import Evaluation
from hedona.studies.explanation import Explanation
from hedona.studies.green import GreenStudy
from hedona.studies.local_index import PriceIndex
from hedona.studies.portfolio import Portfolio
from hedona.studies.result import StudyResult

_CHAPTERS: dict[type[StudyResult], Callable[[Any, str], Chapter]] = {
    Evaluation: evaluation_chapter,
    Explanation: explanation_chapter,
    GreenStudy: premiums_chapter,
    Audit: audit_chapter,
    PriceIndex: index_chapter,
    Portfolio: portfolio_chapter,
}


def study_chapter(result: StudyResult, unit: str = "") -> Chapter:
    """The chapter on a result. `unit` is that of the prices, for a study whose sales named none."""
    chapter = _CHAPTERS[type(result)](result, result.price_unit or unit)
    return replace(chapter, data=data_line(result.facts))


def study_chapters(folder: Path, unit: str = "") -> list[Chapter]:
    """A chapter for each study that is saved in the folder."""
    results = [kind.load(folder) for kind in _CHAPTERS if kind.is_saved_in(folder)]
    if not results:
        raise HedonaError(
            f"{folder} holds no study. Name a folder that a study, such as evaluate, wrote, with its .hedona folder. "
            "If it has none, run the study again in a new folder."
        )
    return [study_chapter(result, unit) for result in results]


def write_study_report(result: StudyResult, folder: PathLike, notice: str = "") -> Path:
    """Write report.html beside a result's saved tables, with chapters on any other studies that share the folder.

    Where the user has a file of that name, the report is hedona-report.html.
    """
    results = [
        result if isinstance(result, kind) else kind.load(folder)
        for kind in _CHAPTERS
        if isinstance(result, kind) or kind.is_saved_in(folder)
    ]
    output = OutputFolder(Path(folder), "report")
    name = "report.html" if output.may_write("report.html") else "hedona-report.html"
    with output.writing() as draft:
        write_page([study_chapter(each, result.price_unit) for each in results], draft / name, notice)
    return output.path / name
