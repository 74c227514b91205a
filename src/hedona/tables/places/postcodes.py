"""Postcodes of any country, in their longer and shorter forms."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from hedona.text.words import fold

_BRITISH = re.compile(r"([A-Z]{1,2})(\d[A-Z\d]?)(?: ?(\d[A-Z]{2})| (\d))?")
_BRITISH_OUTWARD = 4  # characters, with the area and the district each padded to two
_BRITISH_PREFIXES = (5, _BRITISH_OUTWARD, 2)  # the sector, the district and the area
_ZIP = 5
_ZIP_PLUS_4 = 9

_WITH_DECIMALS = re.compile(r"(?<=\d{3})[.,]00?$")
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,.'’](?=\d{3}(?!\d))")
_DIGIT_GROUPS = re.compile(r"(?:[A-Z]{1,3}[- ])?(\d+(?:[- ]\d+)?)(?:\D.*)?")  # such as "CH-8001 ZURICH"
_ONLY_DIGITS = re.compile(r"(?:[A-Z]{1,3}[- ])?\d+(?:[- ]\d+)?(?: \D{3,})?")
# What stands before a space or hyphen, or would in a Dutch, Irish or Canadian code.
_FIRST_PART = re.compile(r"\w{3,5}(?=[- ]\w+$)|\d{4}(?=[A-Z]{2}$)|[A-Z]\d\w(?=\w{3,4}$)")
# Shapes that nothing else in a table of homes has: British, Canadian and Dutch.
_UNMISTAKABLE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[1-9]\d{3} (?!SF)[A-Z]{2}")

_MIN_SHARE_OF_STYLE = 0.7
_MIN_SHARE_ONE_LONGER = 0.02  # then the commoner, shorter codes have lost a leading zero
_MAX_PREFIXES = 3
_MIN_CODES_PER_PREFIX = 3  # a prefix that gathers fewer says little that the longer code does not


class Style(StrEnum):
    """How a country builds its codes."""

    DIGITS = "digits"
    BRITISH = "british"  # the outward code has two to four characters, so its end is no fixed place
    MIXED = "mixed"


@dataclass(frozen=True)
class PostcodeFormat:
    """The style and `width` of the sales' full codes, and the lengths of the `prefixes` that name larger areas."""

    style: Style
    width: int
    prefixes: tuple[int, ...] = ()

    def full_code(self, text: str) -> str | None:
        """The code in one spelling and no longer than the sales', or None where the cell gives only its start.

        >>> PostcodeFormat(Style.DIGITS, 5).full_code("60,608"), PostcodeFormat(Style.BRITISH, 7).full_code("e16an")
        ('60608', 'E1 6AN')
        """
        characters = self._characters(text)
        if characters is None:
            return _plain(text)
        is_only_a_start = len(characters) < self.width and len(characters) >= min(self.prefixes, default=self.width)
        return None if is_only_a_start else self._spelt(characters)

    def prefix(self, text: str, length: int) -> str | None:
        """The area that the first `length` characters name, if the cell gives so many."""
        characters = self._characters(text)
        if characters is None or len(characters) < length:
            return None
        return self._spelt(characters[:length])

    def locality(self, text: str) -> str | None:
        """The part of the code that is about as large as a town."""
        if self.style is Style.DIGITS:
            return self.prefix(text, min(self.width, _ZIP))
        return self.prefix(text, min(self.width, _BRITISH_OUTWARD))

    def _characters(self, text: str) -> str | None:
        """The code with each character in a fixed place, or None if it is not in this style."""
        plain = _plain(text)
        if self.style is Style.DIGITS:
            return _digits(plain, self.width)
        if self.style is Style.BRITISH:
            characters = _british(plain)
            return characters and characters[: self.width]
        compact = re.sub(r"\W", "", plain)
        first_part = plain.partition(" ")[0]
        return first_part if len(first_part) == self.width else compact or None

    def _spelt(self, characters: str) -> str:
        if self.style is not Style.BRITISH:
            return characters
        outward = characters[:_BRITISH_OUTWARD].replace(" ", "")
        return f"{outward} {characters[_BRITISH_OUTWARD:]}".strip()


def _plain(text: str) -> str:
    """A code in capitals, without what a spreadsheet adds to a number."""
    plain = " ".join(fold(text).upper().lstrip("'〒").split())
    return _THOUSANDS_MARK.sub("", _WITH_DECIMALS.sub("", plain))


def _british(plain: str) -> str | None:
    found = _BRITISH.fullmatch(plain)
    if found is None:
        return None
    area, district, inward, sector = found.groups()
    return f"{area:2}{district:2}{inward or sector or ''}"


def _digits(plain: str, width: int) -> str | None:
    found = _DIGIT_GROUPS.fullmatch(plain)
    if found is None:
        return None
    groups = re.split(r"[- ]", found[1])
    digits = "".join(groups)
    if len(digits) > width and len(groups) > 1:
        digits = groups[0]
    elif len(digits) >= _ZIP_PLUS_4 - 1 and width <= _ZIP:
        digits = digits[: _ZIP - _ZIP_PLUS_4]
    if len(digits) > width:
        return digits.lstrip("0").zfill(width)
    lost_its_zero = len(digits) == width - 1 or (width == _ZIP_PLUS_4 and len(digits) == _ZIP - 1)
    return "0" + digits if lost_its_zero else digits


def is_unmistakable_postcode(text: str) -> bool:
    """Whether a cell can only be a postcode, whatever its column is called."""
    return _UNMISTAKABLE.fullmatch(text.upper()) is not None


def infer_postcode_format(counts: Mapping[str, int]) -> PostcodeFormat | None:
    """The format of a column's codes, or None if they are names, which have no prefixes."""
    codes: Counter[str] = Counter()
    for text, count in counts.items():
        codes[_plain(text)] += count
    style = _style_of(codes)
    if style is None:
        return None
    full = PostcodeFormat(style, _width_of(codes, style))
    return PostcodeFormat(style, full.width, _useful_prefixes(full, codes))


def _style_of(codes: Counter[str]) -> Style | None:
    shapes = {Style.BRITISH: _BRITISH, Style.DIGITS: _ONLY_DIGITS, Style.MIXED: re.compile(r"(?=.*\d)[\w -]{3,10}")}
    for style, shape in shapes.items():
        fitting = sum(count for code, count in codes.items() if shape.fullmatch(code))
        if fitting > _MIN_SHARE_OF_STYLE * codes.total():
            return style
    return None


def _width_of(codes: Counter[str], style: Style) -> int:
    lengths: Counter[int] = Counter()
    for code, count in codes.items():
        characters = (
            _british(code) if style is Style.BRITISH else re.sub(r"\D" if style is Style.DIGITS else r"\W", "", code)
        )
        if characters:
            lengths[len(characters)] += count
    width = max(sorted(lengths), key=lengths.__getitem__)
    if style is Style.DIGITS and lengths[width + 1] >= _MIN_SHARE_ONE_LONGER * lengths.total():
        return width + 1
    return width


def _short_form_length(full: PostcodeFormat, codes: Counter[str]) -> int:
    """The length of the part that people give by itself, such as a ZIP without its +4. It is 0 if there is none."""
    if full.style is Style.BRITISH:
        return _BRITISH_OUTWARD
    if full.style is Style.DIGITS and full.width == _ZIP_PLUS_4:
        return _ZIP
    first_parts = Counter(len(found[0]) for found in map(_FIRST_PART.match, codes) if found)
    if first_parts:
        return first_parts.most_common(1)[0][0]
    return 0


def _useful_prefixes(full: PostcodeFormat, codes: Counter[str]) -> tuple[int, ...]:
    """The few lengths, longest first, at which the codes gather into markedly fewer areas, and into more than one."""
    short_form = _short_form_length(full, codes)
    lengths = _BRITISH_PREFIXES if full.style is Style.BRITISH else range(short_form or full.width, 0, -1)
    finer_areas = len({full.prefix(code, full.width) for code in codes} - {None})
    kept = []
    for length in (length for length in lengths if length < full.width):
        areas = len({full.prefix(code, length) for code in codes} - {None})
        is_official = length == short_form or full.style is Style.BRITISH
        gathers = areas < finer_areas if is_official else areas * _MIN_CODES_PER_PREFIX <= finer_areas
        if areas > 1 and gathers:
            kept.append(length)
            finer_areas = areas
    return tuple(kept[:_MAX_PREFIXES])
