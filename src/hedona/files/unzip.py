"""Unpacking a ZIP archive that came from elsewhere."""

import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from typing import IO

from hedona.core.errors import HedonaError
from hedona.core.progress import track


def _is_unsafe(member: zipfile.ZipInfo) -> bool:
    # Windows paths know both kinds of slash, and drives.
    path = PureWindowsPath(member.filename)
    return bool(path.anchor) or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16)


def unpack(archive: IO[bytes], folder: Path, max_bytes: int, max_files: int) -> None:
    """Check every member before writing any. `zipfile` never writes more than a member's declared size."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [member for member in opened.infolist() if not member.filename.startswith("__MACOSX/")]
            if len(members) > max_files or sum(member.file_size for member in members) > max_bytes:
                limits = f"{max_files:,} files and {max_bytes / 2**30:g} GB"
                raise HedonaError(f"The archive unpacks to more than the limit of {limits}. Check the address.")
            unsafe = [member.filename for member in members if _is_unsafe(member)]
            if unsafe:
                raise HedonaError(f"The archive holds {unsafe[0][:80]!r}, a link or a path outside its folder.")
            for member in track(members, "Unpacking"):
                opened.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise HedonaError(f"The download is not a sound ZIP archive ({error}). Check the address.") from error
