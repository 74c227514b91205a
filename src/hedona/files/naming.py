"""A home's id as part of a file's name."""

import re
import unicodedata

_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^\.|[. ]$')


def file_stem(home: str) -> str:
    """What cannot stand in a name on every system is written as in a URL, so that 12/3 becomes 12%2F3."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", unicodedata.normalize("NFC", home))
