"""Addresses on one line, and one spelling for each street, house number and flat."""

import re
from functools import lru_cache
from typing import NamedTuple

from hedona.text.words import fold

_MAX_ADDRESS_CHARACTERS = 200

# Each kind of street, with its abbreviations.
_STREET_KINDS = (
    "street st|road rd|avenue ave av avenida avda|boulevard blvd bd boul|drive dr|lane ln|court ct|place pl|terrace ter"
    "|circle cir|close cl|crescent cres|square sq|gardens gdns|highway hwy|parkway pkwy|trail trl|way wy|grove gr"
    "|strasse str|weg|gasse|platz|allee all|rue|chemin chem che|impasse imp|route rte|quai|cours crs"
    "|via|viale vle|corso cso|piazza pza|vicolo|calle cl|paseo|plaza|camino|carrer"
)
_KIND_SPELT = {text: kind.split()[0] for kind in reversed(_STREET_KINDS.split("|")) for text in kind.split()}
_COMPASS = {"north": "n", "south": "s", "east": "e", "west": "w"}
_COMPASS |= {f"{first}{second}": first[0] + second[0] for first in ("north", "south") for second in ("east", "west")}
_WORD_SPELT = _KIND_SPELT | _COMPASS | {"saint": "street"}  # both are written "St"
_JOINED_KIND = re.compile(r"(?<=[a-z]{2})(?:strasse|str|weg|gasse|platz|allee)\b")

_FLAT_WORDS = r"(?:flat|apartment|apt|appartement|appt|app|unit|suite|ste|wohnung|whg|interno|int|piso|puerta)"
_FLAT = re.compile(rf"(?:\b{_FLAT_WORDS}\b\.? ?#?|#) ?([a-z]?-?\d[\w-]*|[a-z]\b)")
_HOUSE = r"\d{1,6}(?: ?(?:bis|ter)\b|[a-z]\b| [a-z]$)?(?: ?[-/] ?\d{1,5}[a-z]?\b)?"
_NAME = r"(?=.*[^\W\d]{2}).+?"
_HOUSE_FIRST = re.compile(rf"(?P<house>{_HOUSE}) (?P<street>{_NAME})")
_HOUSE_LAST = re.compile(rf"(?P<street>{_NAME})[ .](?:n[or]?[.°]? ?)?(?P<house>{_HOUSE})")
_CHINESE = re.compile(r"(?P<street>\D+?[路街道巷])(?P<house>\d+(?:弄\d+)?)[号弄](?P<flat>.*)")
_POSTCODE = re.compile(
    r"\b(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}(?= \w)|\d{4,6}(?:-\d{3,4})?)\b"
)
_DOOR = re.compile(r"\d{1,2}\W?\w{0,2}\W{0,2}\w{0,4}")  # such as "3º B"


class Address(NamedTuple):
    """An address's parts, each in one spelling, and empty where it is not given."""

    street: str = ""
    house: str = ""
    flat: str = ""
    town: str = ""
    postcode: str = ""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text).replace("'", "").replace("’", ""))


def town_key(text: str) -> str:
    """What the spellings of one town share."""
    return " ".join(_words(text))


@lru_cache(maxsize=1 << 14)
def street_key(text: str) -> str:
    """What the spellings of one street share.

    >>> street_key("North Main St."), street_key("Hauptstr.")
    ('n main street', 'haupt strasse')
    """
    parted = _JOINED_KIND.sub(r" \g<0>", fold(text))
    return " ".join(_WORD_SPELT.get(word, word) for word in _words(parted))


@lru_cache(maxsize=1 << 14)
def number_key(text: str) -> str:
    """What the spellings of one house, flat or lot number share.

    >>> number_key("Flat 012 A"), number_key("12.0"), number_key("1-3")
    ('12a', '12', '1-3')
    """
    plain = re.sub(rf"^(?:{_FLAT_WORDS}|no|nr)\b(?=.*\w)|(?<=\d)[.,]0+$", "", fold(text))
    key = ""
    for run in re.findall(r"\d+|[^\W\d_]+", plain):
        if run.isdigit():
            key += "-" if key[-1:].isdigit() else ""
            key += run.lstrip("0") or "0"
        else:
            key += run
    return key


def names_a_street(text: str) -> bool:
    """Whether a cell has a word such as "Road" or "rue" beside another."""
    words = street_key(text).split()
    return (len(words) > 1 and any(word in _KIND_SPELT for word in words)) or re.search("[路街巷]", text) is not None


@lru_cache(maxsize=1 << 14)
def split_address(text: str) -> Address:
    """An address on one line, taken apart.

    >>> split_address("Flat 3, 12 High St, Leeds LS1 4AB")
    Address(street='high street', house='12', flat='3', town='leeds', postcode='ls1 4ab')
    """
    plain = " ".join(fold(text[:_MAX_ADDRESS_CHARACTERS].replace("\n", ",")).split())
    chinese = _CHINESE.fullmatch(plain)
    if chinese:
        return Address(chinese["street"], number_key(chinese["house"]), number_key(chinese["flat"]))
    named_flat = _FLAT.search(plain)
    parts = _parts(_FLAT.sub(",", plain))
    if not parts:
        return Address()
    place, street, house = _street_and_house(parts)
    later = parts[place + 1 :]
    flat = named_flat[1] if named_flat else ""
    if later and not flat and _DOOR.fullmatch(later[0]) and not _POSTCODE.search(later[0]):
        flat = later.pop(0)
    postcodes = [found for part in later for found in _POSTCODE.findall(part)]
    towns = [town for town in (town_key(_POSTCODE.sub("", part)) for part in later) if town]
    return Address(street_key(street), number_key(house), number_key(flat), "".join(towns[:1]), "".join(postcodes[:1]))


def _comma_before_postcode(plain: str) -> str:
    """A line without commas ends its street at a postcode that follows both the street and the house number."""
    for found in _POSTCODE.finditer(plain):
        before = plain[: found.start()]
        if re.search(r"\d", before) and names_a_street(before):
            return f"{before},{plain[found.start() :]}"
    return plain


def _parts(plain: str) -> list[str]:
    """The parts between commas. A house number that stands alone joins its street."""
    if "," not in plain:
        plain = _comma_before_postcode(plain)
    parts = [part.strip() for part in plain.split(",") if part.strip()]
    is_lone_number = [re.fullmatch(_HOUSE, part) is not None for part in parts[:2]]
    has_no_other_number = len(parts) > 1 and not parts[0][0].isdigit() and not parts[0][-1].isdigit()
    if is_lone_number == [True, False] or (is_lone_number == [False, True] and has_no_other_number):
        return [" ".join(parts[:2]), *parts[2:]]
    return parts


def _street_and_house(parts: list[str]) -> tuple[int, str, str]:
    """Which part names the street, the street, and the house's number or else its name."""
    for place, part in enumerate(parts[:2]):  # a building's name may come first
        found = _HOUSE_FIRST.fullmatch(part) or _HOUSE_LAST.fullmatch(part)
        if found and (place == 0 or names_a_street(found["street"])):
            return place, found["street"], found["house"]
    if len(parts) > 1 and names_a_street(parts[1]):
        return 1, parts[1], parts[0]
    return 0, parts[0], ""
