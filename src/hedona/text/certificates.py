"""The scales of green certificates. There is no official conversion, so each scheme keeps its own levels."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hedona.text.words import NO_WORDS, YES_WORDS, fold

UNCERTIFIED = "uncertified"
_MIN_SHARE_GRADED = 0.7
MAX_GRADES = 200  # distinct spellings: a column with more is something else
_MAX_BER_LEVELS_ABSENT = 2  # no other scale has so many of A1 to E2, so these need no header
_NOT_CERTIFIED = (*NO_WORDS, "0", "none", "notcertified", "unclassified", "keine", "aucun", "nessuna")
_CERTIFIED = (*YES_WORDS, "1")

_FILLER = (
    r"\b(?:class|classe|klasse|clase|rating|rated|grade|label|level|band|standard|eco|energy|energetica|energetique"
    r"|energie\w*|v\d(?:\.\d)?)\b|绿色建筑|绿建|标识|认证|能效"
)
_NO_GRADE = re.compile(
    r"exempt|pending|progress|await|applied|unknown|required|befreit|ausstehend|beantragt|vierge|encours|nonsoumis"
    r"|esente|incorso|attesa|待|豁免|^si666$|^(?:na|nc|ns|nd|tbc|tbd|none|null|)$"
)


def _plain(text: str) -> str:
    return fold(text.replace("®", "").replace("™", "")).replace("_", " ")


def _squeeze(text: str) -> str:
    return re.sub(r"[^\w+]", "", text.replace("plus", "+"))


@dataclass(frozen=True)
class Scheme:
    """A certificate's scale.

    `levels` run from worst to best, and `spellings` gives the level of each other way to write one. `called` matches
    the scheme's names, in lower case without accents.
    """

    name: str
    levels: tuple[str, ...]
    called: str
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)
    filler: str = _FILLER  # matches the words around a grade that say nothing, such as "class"

    def rank(self, text: str) -> float | None:
        """The place in `levels` of a grade as people write it, or None for anything else, such as "exempt"."""
        words = re.sub(self.filler, " ", _plain(text))
        key = _squeeze(words)
        if key not in self._ranks:
            key = _squeeze(re.sub(self.called, " ", words))
        return self._ranks.get(key)

    @cached_property
    def _ranks(self) -> dict[str, float]:
        spellings = {level: level for level in self.levels} | dict(self.spellings)
        return {_squeeze(_plain(text)): float(self.levels.index(level)) for text, level in spellings.items()}


def _voluntary(name: str, called: str, levels: Mapping[str, str]) -> Scheme:
    """A label that most homes lack, so lacking it is its lowest level. `levels` gives each one's other spellings."""
    lowest_certified = next(iter(levels))
    spellings = dict.fromkeys(_NOT_CERTIFIED, UNCERTIFIED) | dict.fromkeys(_CERTIFIED, lowest_certified)
    for level, texts in levels.items():
        spellings |= dict.fromkeys(texts.split(), level)
    return Scheme(name, (UNCERTIFIED, *levels), called, spellings)


_METALS = {"Silver": "silber argent argento 银级", "Gold": "or oro 金级", "Platinum": "platin platine platino 铂金级"}

ENERGY_LABEL = Scheme(
    "energy label",
    ("H", "G", "F", "E", "D", "C", "B", "A", "A+", "A++", "A+++", "A++++"),
    r"\b(?:epc|dpe|geak|cecb|cece|peb|ape|ber)\b|energ|effizienz|能效|节能",
)
# A letter without its digit takes the lowest level that it could stand for.
ITALIAN_APE = Scheme(
    "Italian APE", ("G", "F", "E", "D", "C", "B", "A1", "A2", "A3", "A4"), r"\bape\b", {"A": "A1", "A+": "A1"}
)
IRISH_BER = Scheme(
    "Irish BER",
    ("G", "F", "E2", "E1", "D2", "D1", "C3", "C2", "C1", "B3", "B2", "B1", "A3", "A2", "A1"),
    r"\bber\b",
    {"A": "A3", "B": "B3", "C": "C3", "D": "D2", "E": "E2"},
)
MINERGIE = _voluntary("Minergie", "minergie", {"Minergie": "minergieeco", "Minergie-A or -P": "a p"})
LEED = _voluntary("LEED", r"\bleed\b", {"Certified": "zertifiziert certifie certificato 认证级", **_METALS})
BREEAM = _voluntary(
    "BREEAM",
    "breeam",
    {"Pass": "", "Good": "gut", "Very Good": "sehrgut", "Excellent": "exzellent", "Outstanding": "herausragend"},
)
DGNB = _voluntary("DGNB", "dgnb", {"Bronze": "bronzo", **_METALS})
CHINA_GREEN = _voluntary(
    "China Green Building Label",
    r"绿色建筑|绿建|\bgbl\b|green building label",
    {
        "基本级": "basic",
        "一星级": "一星 1 1星 1星级 1star onestar",
        "二星级": "二星 2 2星 2星级 2star 2stars twostar",
        "三星级": "三星 3 3星 3星级 3star 3stars threestar",
    },
)
_ENERGY_SCALES = (ENERGY_LABEL, IRISH_BER, ITALIAN_APE)
_LABELS = (MINERGIE, LEED, BREEAM, DGNB, CHINA_GREEN)
SCHEMES = {scheme.name: scheme for scheme in (*_ENERGY_SCALES, *_LABELS)}
_SOME_GREEN_LABEL = r"(?:green|sustainab|\beco|nachhaltig|绿色).*(?:cert|zert|label|rating|认证|等级|星级)"


def detect_scheme(column_name: str, distinct_values: Iterable[object]) -> Scheme | None:
    """The scheme that a column holds. Letters and words grade many things, so the header or the cells must name it."""
    values = [str(value) for value in distinct_values if value is not None]
    grades = [value for value in values if not _NO_GRADE.search(_squeeze(_plain(value)))]
    if not 0 < len(grades) <= MAX_GRADES:
        return None

    def count_graded(scheme: Scheme) -> int:
        return sum(scheme.rank(grade) is not None for grade in grades)

    best = max(_candidates(column_name, grades), key=count_graded, default=None)
    return best if best and count_graded(best) >= _MIN_SHARE_GRADED * len(grades) else None


def _candidates(column_name: str, grades: list[str]) -> list[Scheme]:
    """The schemes that a column could hold, those that it names first."""
    parted_name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", column_name)
    header = _plain(parted_name)
    words = " ".join([header, *map(_plain, grades)])
    candidates = [scheme for scheme in SCHEMES.values() if re.search(scheme.called, words)]
    names_some_label = re.search(_SOME_GREEN_LABEL, header) is not None
    if ENERGY_LABEL in candidates or names_some_label:
        candidates += _ENERGY_SCALES
    if names_some_label:
        candidates += [scheme for scheme in _LABELS if _has_own_words(scheme, grades)]
    if len(set(IRISH_BER.levels) - set(grades)) <= _MAX_BER_LEVELS_ABSENT:
        candidates.append(IRISH_BER)
    return candidates


def _has_own_words(scheme: Scheme, grades: list[str]) -> bool:
    """Whether the cells spell the scheme's levels out, which "yes" and "1" do not."""
    return bool({grade.casefold() for grade in grades} & {level.casefold() for level in scheme.levels[1:]})
