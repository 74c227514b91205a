"""Reports on the tables that `evaluate`, `explain` and `green` leave in a folder."""

import os
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.report.page import Chapter, is_report, write_page
from hedona.report.studies.evaluation import evaluation_chapter
from hedona.report.studies.explanation import explanation_chapter
from hedona.report.studies.folder import StudyFolder
from hedona.report.studies.premiums import premiums_chapter

# The file that marks each study.
_CHAPTERS = {"evaluation.json": evaluation_chapter, "shares.csv": explanation_chapter, "premiums.csv": premiums_chapter}


def study_chapters(folder: Path, unit: str = "") -> list[Chapter]:
    """A chapter for each study in the folder. `unit` is that of the prices."""
    found = [chapter for mark, chapter in _CHAPTERS.items() if (folder / mark).is_file()]
    if not found:
        raise HedonaError(f"{folder} holds no study. Name a folder that evaluate, explain or green wrote.")
    try:
        return [chapter(StudyFolder(folder, unit)) for chapter in found]
    except (LookupError, TypeError, ValueError) as error:
        raise HedonaError(
            f"The tables in {folder} are changed or incomplete ({error}). Run the study again."
        ) from error


def write_study_report(folder: str | os.PathLike[str], unit: str = "", notice: str = "") -> Path:
    """Write report.html beside the tables. Where that name is another program's, it is hedona-report.html."""
    path = Path(folder, "report.html")
    if path.exists() and not is_report(path):
        path = path.with_name("hedona-report.html")
    return write_page(study_chapters(path.parent, unit), path, notice)
