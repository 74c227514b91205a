"""Headers as words that a client can read: "TotRms AbvGrd" becomes "Total rooms above ground"."""

import re
from functools import lru_cache

from hedona.tables.parsing.units import SQUARE_FEET, SQUARE_METRES

# The names that Hedona gives to what it measures, and to the kinds of input.
_OWN_NAMES = {
    "gvi": "Green View Index",
    "aerial": "Aerial picture",
    "street": "Street pictures",
    "time": "Date",
    "park_m": "Distance to a park",
    "school_m": "Distance to a school",
    "subway_m": "Distance to the subway",
    "rail_m": "Distance to a station",
    "stop_m": "Distance to a stop",
    "poi_per_km2": "Amenities per km²",
    "road_km_per_km2": "Road density",
    "green_energy": "Listing claims energy savings",
    "green_water": "Listing claims water savings",
    "green_materials": "Listing claims green materials",
    "green_label": "Listing claims a green label",
}
_AROUND = re.compile(r"(ndvi|lst_c)_(\d+)m")

_ACRONYMS = "id ber epc epi dpe ndvi leed gvi lst hoa ms ac hvac pid ltv"
# What assessors and listing services shorten, as "short=long" with underscores for spaces.
_ABBREVIATIONS = (
    "abv=above addr=address apt=apartment avg=average bdrm=bedroom bdrms=bedrooms bldg=building blt=built "
    "bsmt=basement cnt=count cond=condition config=configuration const=construction desc=description "
    "dist=distance eff=effective ext=exterior exter=exterior fin=finished flr=floor gar=garage grd=ground "
    "ht=height lat=latitude liv=living lng=longitude lon=longitude mas=masonry matl=material max=maximum "
    "min=minimum misc=miscellaneous mo=month nbhd=neighbourhood nbr=number num=number paon=house_number "
    "pct=percent qc=quality qty=quantity qu=quality qual=quality remod=remodelled reno=renovated rm=room "
    "rms=rooms saon=flat ssn=season tot=total unf=unfinished val=value vnr=veneer wfnt=waterfront yr=year "
    "yrs=years zipcode=ZIP_code zip=ZIP"
)
_WORDS = {short: long.replace("_", " ") for short, long in (pair.split("=") for pair in _ABBREVIATIONS.split())}
_WORDS |= {acronym: acronym.upper() for acronym in _ACRONYMS.split()}
# Abbreviations that are plain only beside another word.
_PHRASES = {
    "gr living": "above-ground living",
    "above gr": "above ground",
    "finished type": "finish type",
    "remodelled/add": "remodelled",
}
# A last word that tells how a column was stored, and nothing of the home.
_FILLER = re.compile(r" (?:text|txt|str|raw|cleansed|cleaned)$")
_AREA_UNITS = {
    SQUARE_FEET: r"sq ?(?:ft|feet)|sf|ft ?2|square f(?:ee|oo)t",
    SQUARE_METRES: r"m ?2|m²|sq ?m|qm|square met(?:re|er)s|met(?:re|er)s squared",
}
_NAMES_AN_AREA = re.compile(r"area|size|surface|space|fl[aä]e?che|superfic|[^\x00-\u024f]", re.IGNORECASE)
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=\d)|(?<=\d)(?=[A-Z][a-z])")
# In a header that is not all capitals, a word of this many capitals or fewer is taken for an acronym.
_MAX_ACRONYM_LETTERS = 4


def label(name: str) -> str:
    """A column's or an input's name as words, with the unit of an area in brackets.

    >>> label("living_sqft"), label("park_m")
    ('Living area (ft²)', 'Distance to a park')
    """
    if name in _OWN_NAMES:
        return _OWN_NAMES[name]
    if around := _AROUND.fullmatch(name):
        return f"{'NDVI' if around[1] == 'ndvi' else 'Heat'} within {around[2]}\u00a0m"
    words, unit = header_words(name)
    return f"{words} ({unit})" if unit else words


@lru_cache(maxsize=4096)
def header_words(header: str) -> tuple[str, str]:
    """A user's header as words, and apart from them the unit of area that it names."""
    parted = _WORD_BREAK.sub(" ", header.removeprefix("@")).split()
    words = " ".join(_spelt_out(word, keep_capitals=not header.isupper()) for word in parted)
    for short, long in _PHRASES.items():
        words = re.sub(rf"\b{short}\b", long, words)
    words = _FILLER.sub("", words)
    words, unit = _without_area_unit(words)
    return (words[:1].upper() + words[1:]) or header, unit


def _spelt_out(word: str, keep_capitals: bool) -> str:
    if "/" in word:
        return "/".join(_spelt_out(part, keep_capitals) for part in word.split("/"))
    is_acronym = keep_capitals and word.isupper() and len(word) <= _MAX_ACRONYM_LETTERS
    return _WORDS.get(word.lower(), word if is_acronym else word.lower())


def _without_area_unit(words: str) -> tuple[str, str]:
    """ "Sqft living" names an area only by its unit, and becomes "living area"."""
    for unit, spellings in _AREA_UNITS.items():
        found = re.search(rf"(?:\bin )?[(\[]?(?<!\w)(?:{spellings})(?!\w)[)\]]?", words, re.IGNORECASE)
        if found is None:
            continue
        before, after = words[: found.start()].strip(), words[found.end() :].strip()
        if before.endswith(("per", "/")):
            return f"{before} {unit} {after}".strip(), ""
        rest = f"{before} {after}".strip()
        if _NAMES_AN_AREA.search(rest):
            return rest, unit
        if rest in ("above", "below"):
            return f"area {rest} ground", unit
        return re.sub(r"( \d+)?$", r" area\1", rest, count=1).strip(), unit
    return words, ""
