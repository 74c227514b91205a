"""Text files, plain or in gzip, as runs of whole rows in one encoding."""

import codecs
import gzip
import logging
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from hedona.core.errors import HedonaError, OptionNeededError
from hedona.core.spelling import spell
from hedona.tables.io import limits

logger = logging.getLogger(__name__)

_GZIP_START = b"\x1f\x8b"

_BLOCK_BYTES = 16 << 20
_MAX_ROW_CHARACTERS = 1 << 20  # how far into a block the end of a row is looked for

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1251", "cp1252", "cp932", "gb18030")
_WESTERN = "cp1252"
_CYRILLIC = "cp1251"
_WESTERN_LANGUAGES = ("en", "de", "fr", "it", "es", "pt", "nl")  # a close call goes to Windows-1252 in one of these
_MISTAKEN_LANGUAGE = "br"  # Polish names with ń pass for Breton ones with ñ
_MIN_LEAD = 1.5  # how many times as confident the library must be of an encoding as of any that reads otherwise
_MAX_SAMPLE_BYTES = 1 << 20
_WORD = re.compile(rb"[^\x00-/:;]+")  # none of the bytes that end a word is part of a character in any of these
# Bytes that are letters in Windows-1252. A word such as £450 or m² has none, and says nothing of its language.
_LETTER = re.compile(rb"[\x81\x8a\x8c-\x90\x9a\x9c-\x9f\xc0-\xd6\xd8-\xff]|[\x80-\xff]{2}")


def read_text(path: Path, encoding: str | None, *, in_blocks: bool) -> Iterator[str]:
    """A file's text, whole or in blocks of whole rows. Its encoding is detected unless it is given."""
    texts = _decoded(path, encoding or _detect_encoding(path))
    return _blocks(texts, in_blocks)


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        is_packed = file.read(len(_GZIP_START)) == _GZIP_START
    size = 0
    try:
        with gzip.open(path) if is_packed else path.open("rb") as file:
            while chunk := file.read(_BLOCK_BYTES):
                size += len(chunk)
                limits.check_unpacked(size, path.stat().st_size)
                limits.check_size(size, limits.MAX_FILE_BYTES)
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise HedonaError(f"{path} is a damaged or incomplete gzip file. Copy or pack it again.") from error


def _lines_beyond_ascii(path: Path) -> bytes:
    """The first lines that are not plain ASCII, however late in the file they come."""
    sample = bytearray()
    cut_line = b""
    for chunk in _chunks(path):
        lines = (cut_line + chunk).replace(b"\r", b"\n")
        end = lines.rfind(b"\n") + 1
        cut_line = lines[end:]
        limits.check_size(len(cut_line), limits.MAX_WHOLE_BYTES)
        if lines.isascii():
            continue
        for line in lines[:end].splitlines(keepends=True):
            if not line.isascii():
                sample += line
                if len(sample) > _MAX_SAMPLE_BYTES:
                    return bytes(sample)
    return bytes(sample) if cut_line.isascii() else bytes(sample + cut_line)


def _telling_words(lines: bytes) -> bytes:
    """The distinct words with letters beyond ASCII, led by any byte order mark.

    The library's models are of prose. A table's digits and repeats would drown the few words that tell.
    """
    words = dict.fromkeys(_WORD.findall(lines))
    return b"".join(word + b" " for word in words if _LETTER.search(word))


def _detect_encoding(path: Path) -> str:
    """The encoding that chardet finds likeliest for the whole file. A file that leaves it in doubt is refused."""
    lines = _lines_beyond_ascii(path)
    if not lines:
        return "utf-8"
    import chardet

    words = _telling_words(lines)
    guesses = chardet.detect_all(
        words,
        ignore_threshold=True,
        include_encodings=[name for name in _ENCODINGS if name != _CYRILLIC or not _are_in_latin(words)],
        no_match_encoding=None,
        empty_input_encoding=_WESTERN,
    )
    best = guesses[0]
    if best["encoding"] is None:
        raise _undecodable("The file is not text in a usual encoding.")
    close = [guess for guess in guesses if guess["confidence"] * _MIN_LEAD >= best["confidence"]]
    western = [guess for guess in close if guess["language"] in _WESTERN_LANGUAGES and _is_western(guess["encoding"])]
    likely = [str(guess["encoding"]) for guess in western or close]
    if best["language"] == _MISTAKEN_LANGUAGE and not western:
        likely = list(dict.fromkeys([*likely, "Windows-1250"]))
    if len({lines.decode(encoding, "replace") for encoding in likely}) > 1:
        raise _undecodable(f"The file's text could be in {' or '.join(likely)}.", likely[0])
    if not _is_utf8(likely[0]):
        logger.warning("%s is read as %s. If its letters look wrong, pass %s.", path.name, likely[0], spell("encoding"))
    return likely[0]


def _are_in_latin(words: bytes) -> bool:
    """Whether over a third of the letters are ASCII, which no letter of a Cyrillic word is."""
    return 2 * len(re.findall(rb"[A-Za-z]", words)) > len(re.findall(rb"[\x80-\xff]", words))


def _is_western(encoding: str | None) -> bool:
    return encoding is not None and codecs.lookup(encoding).name == _WESTERN


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _undecodable(cause: str, example: str = "cp1250") -> HedonaError:
    advice = f"Save it as UTF-8, or name its encoding, as in {spell('encoding', example)}."
    return OptionNeededError(cause, advice, "Save it as an Excel workbook, or as CSV in UTF-8.")


def _decoded(path: Path, encoding: str) -> Iterator[str]:
    try:
        "a".encode(encoding)  # Python's codecs also hold "hex" and the like, which only this refuses
    except (LookupError, ValueError) as error:
        raise HedonaError(f"{spell('encoding')} takes a name such as cp1250, not '{encoding}'.") from error
    try:
        yield from codecs.iterdecode(_chunks(path), "utf-8-sig" if _is_utf8(encoding) else encoding)
    except UnicodeError as error:
        raise _undecodable(f"The file is not text in {encoding} throughout.") from error


def _blocks(texts: Iterator[str], in_blocks: bool) -> Iterator[str]:
    held: list[str] = []
    held_size = 0
    held_quotes = 0
    for text in texts:
        end = _end_of_row(text, held_quotes) if in_blocks and held else 0
        if end:
            yield "".join([*held, text[:end]])
            held = []
            held_size = 0
            held_quotes = 0
            text = text[end:]
        held.append(text)
        held_size += len(text)
        limits.check_size(held_size, limits.MAX_WHOLE_BYTES)
        if in_blocks:
            held_quotes += text.count('"')
    if held_size:
        yield "".join(held)


def _end_of_row(text: str, quotes_before: int) -> int:
    """Just past the first line end that is outside quotation marks, or 0."""
    quotes = quotes_before
    start = 0
    while end := text.find("\n", start, _MAX_ROW_CHARACTERS) + 1:
        quotes += text.count('"', start, end)
        if quotes % 2 == 0:
            return end
        start = end
    return 0
