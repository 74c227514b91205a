"""Grades of quality or condition in letters or words, and their order."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from hedona.text.words import fold

# Each scale from worst to best. A step is its name and then its other spellings, without spaces or accents.
_WORD_SCALES = (
    (
        "Unsound uns un dilapidated derelict",
        "Very_poor vp vpoor verybad sehrschlecht tresmauvais pessimo muymalo 很差",
        "Poor po pr p bad low schlecht mauvais scadente scarso malo 差 较差",
        "Fair fa fr f massig passable mediocre",
        "Below_average belowavg",
        "Average avg av a ta typical typ normal standard medium mittel durchschnittlich moyen correct medio discreto "
        "normale regular 一般 中",
        "Above_average aboveavg",
        "Good gd g high gut bon buono buone bueno 好 良 良好 较好",
        "Very_good vg vgd vgood sehrgut tresbon moltobuono muybueno 很好",
        "Excellent ex exc excel e ausgezeichnet hervorragend ottimo ottime eccellente excelente 优 优秀",
        "Superior sup",
    ),
    (
        "To_restore derelict abbruchreif arestaurer arehabiliter",
        "To_renovate needsrenovation sanierungsbedurftig arenover daristrutturare areformar parareformar",
        "To_be_done_up needswork renovierungsbedurftig arafraichir",
        "Good gut gepflegt bon bonetat buono buonostato abitabile bueno buenestado",
        "Renovated justrenovated refurbished renoviert saniert modernisiert renove ristrutturato reformado",
        "As_new likenew neuwertig commeneuf comenuovo comonuevo",
        "New neu erstbezug neuf nuovo nuevo obranueva",
    ),
    ("Simple basic einfach", "Standard normal", "Upscale sophisticated gehoben", "Luxury luxus luxurios"),
)
_LETTERS = "FEDCBA"
_ABOVE_A = ("AA", "X", "XX")  # how assessors' manuals go on beyond A
_SIGNS = ("--", "-", "", "+", "++")
_MIN_STEPS_UNNAMED = 3  # where the header says nothing of quality, two words such as "new" and "good" prove little
_UNGRADED = frozenset({"none", "no", "nodata", "notrated"})  # a home without a garage has no grade for it


@dataclass(frozen=True)
class GradeScale:
    """A scale's `levels` from worst to best, and the rank of each spelling."""

    levels: tuple[str, ...]
    ranks: dict[str, int]

    def rank(self, text: str) -> int | None:
        return self.ranks.get(_key(text))


def _key(text: str) -> str:
    plain = fold(text).replace("−", "-").replace("–", "-")
    return re.sub(r"[\s_./]|(?<=\w)-(?=\w)", "", plain)


def is_ungraded(text: str) -> bool:
    return _key(text) in _UNGRADED


def _word_scale(steps: tuple[str, ...]) -> GradeScale:
    levels = tuple(step.split()[0].replace("_", " ") for step in steps)
    return GradeScale(levels, {_key(text): rank for rank, step in enumerate(steps) for text in step.split()})


def _letter_scale(keys: set[str]) -> GradeScale:
    """The letters, with only those signs and grades above A that the column uses."""
    signs = [
        sign for sign in _SIGNS if not sign or any(re.sub(r"\w", "", key) in (sign, _opposite(sign)) for key in keys)
    ]
    letters = [*_LETTERS, *(grade for grade in _ABOVE_A if any(key.strip("+-") == grade.lower() for key in keys))]
    levels = tuple(letter + sign for letter in letters for sign in signs)
    return GradeScale(levels, {level.lower(): rank for rank, level in enumerate(levels)})


def _opposite(sign: str) -> str:
    return sign.translate(str.maketrans("+-", "-+"))


def detect_scale(texts: Collection[str], *, named: bool) -> GradeScale | None:
    """The scale that every cell fits. Single letters count only in a column that is `named` as a grade."""
    keys = {_key(text) for text in texts} - _UNGRADED
    scales = [_letter_scale(keys)] if named else []
    if named or any(len(key) > 1 or not key.isascii() for key in keys):
        scales += map(_word_scale, _WORD_SCALES)
    for scale in scales:
        steps = {scale.ranks.get(key) for key in keys}
        if None not in steps and len(steps) >= (2 if named else _MIN_STEPS_UNNAMED):
            return scale
    return None
