"""Fetching SRED, the rental paper's data set."""

import logging
import tempfile
from pathlib import Path

from hedona.core.errors import HedonaError
from hedona.files.atomic import check_writable, scratch_folder
from hedona.files.download import Downloader
from hedona.files.unzip import unpack

logger = logging.getLogger(__name__)

URL = "https://github.com/Unco3892/SRED_2022/releases/download/v1.0/SRED_data.zip"
CREDIT = "Swiss Real Estate Dataset (SRED), by Azizi and Rudnytskyi, 2022. CC BY-NC-SA 4.0: not for commercial use."
MAX_DOWNLOADED = 8 * 2**30
MAX_UNPACKED = 16 * 2**30
MAX_FILES = 200_000
_TABLE = "metadata/train_data.csv"


def fetch_sred(folder: Path, url: str = URL) -> None:
    """Leave `folder` with the whole data set, or as it was."""
    logger.info(CREDIT)
    if (folder / _TABLE).is_file():
        logger.info("%s holds it already.", folder)
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HedonaError(f"{folder} is in use. Name a new or empty folder.")
    check_writable(folder, folder=True)
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder.absolute().parent, folder) as scratch:
        with Downloader() as downloader, tempfile.TemporaryFile(dir=scratch) as archive:
            downloader.save(url, archive, MAX_DOWNLOADED)
            unpack(archive, scratch, MAX_UNPACKED, MAX_FILES)
        tables = sorted(scratch.rglob(_TABLE))
        if not tables:
            raise HedonaError(f"The archive has no {_TABLE}, so it is not SRED. Check the address.")
        root = tables[0].parent.parent
        (root / "CREDIT.txt").write_text(CREDIT + "\n", encoding="utf-8")
        # The tables move last, because they are the sign that all is there.
        for part in sorted(root.iterdir(), key=lambda part: part == tables[0].parent):
            part.rename(folder / part.name)
