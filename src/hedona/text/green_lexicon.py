"""Everything that decides which green claims are found in a text, as data that a model saves.

The records compare by identity, so that what is worked out from one can be cached by it.
"""

from dataclasses import dataclass
from typing import Self

from hedona.text import green_words as words
from hedona.text.certificates import ENERGY_LABEL, SCHEMES, UNCERTIFIED, Scheme

# A grade stands this many characters before its cue at most, as in "Platinum LEED".
_GRADE_BEFORE_CUE = 20
# About a short sentence. A grade after its cue, or a denial before its claim, is no farther away.
_CONTEXT = 70
# "Not a house with any solar panels" is about the longest that one denial reaches.
_MAX_WORDS_DENIED = 4


def lower_case(text: str) -> str:
    """The text in lower case, with every letter in its place. İ is the one letter whose lower case is longer."""
    return text.replace("İ", "I").lower()


def _grade_key(grade: str) -> str:
    return lower_case(grade).casefold().replace(" ", "")


@dataclass(frozen=True, eq=False)
class GradeScale:
    """A certificate's `levels` from worst to best, and the place among them of each spelling of a grade.

    `called` matches the scheme's name. A `voluntary` label is one that most homes lack.
    """

    levels: tuple[str, ...]
    called: str
    voluntary: bool
    ranks: dict[str, float]

    @classmethod
    def of(cls, scheme: Scheme) -> Self:
        """The scale of one of today's schemes."""
        spelled = {grade: scheme.rank(grade) for grade in (*scheme.levels, *scheme.spellings)}
        ranks = {_grade_key(grade): rank for grade, rank in spelled.items() if rank is not None}
        return cls(scheme.levels, scheme.called, scheme.levels[0] == UNCERTIFIED, ranks)

    def rank(self, grade: str) -> float | None:
        """None for a grade that is not on the scale."""
        return self.ranks.get(_grade_key(grade))


@dataclass(frozen=True, eq=False)
class CertificatePattern:
    """One way to mention a scheme. Without a group `grade`, the mention claims the lowest certified level."""

    scheme: str
    pattern: str


@dataclass(frozen=True, eq=False)
class NationalScale:
    """An energy label is on this scheme's scale if `mention` matches in it, or `grade` matches in its grade."""

    scheme: str
    mention: str
    grade: str


@dataclass(frozen=True, eq=False)
class Denials:
    """The patterns by which a text denies what it mentions, or only holds it out. `green_words` explains each."""

    denial: str
    false_denial: str
    chinese_denial: str
    denied_after: str
    clause_end: str
    list_end: str
    affirmation: str
    equipped: str
    appliance: str
    max_words: int

    @classmethod
    def default(cls) -> Self:
        """The denials that a new model gets."""
        return cls(
            denial=f"{words.DENIAL}|{words.PROSPECT}",
            false_denial=words.FALSE_DENIAL,
            chinese_denial=words.CHINESE_DENIAL,
            denied_after=words.DENIED_AFTER,
            clause_end=words.CLAUSE_END,
            list_end=words.LIST_END,
            affirmation=words.AFFIRMATION,
            equipped=words.EQUIPPED,
            appliance=words.APPLIANCE,
            max_words=_MAX_WORDS_DENIED,
        )


@dataclass(frozen=True, eq=False)
class GreenLexicon:
    """The phrases of each green theme, the mentions and scales of certificates, and the ways to deny them.

    A certificate is sought only around a match of `certificate_cues`. A cue that names no scheme is about
    `energy_scheme`. `grade_before_cue` and `context` are numbers of characters.
    """

    themes: dict[str, str]
    certificate_cues: str
    certificates: list[CertificatePattern]
    scales: dict[str, GradeScale]
    energy_scheme: str
    national_scales: list[NationalScale]
    denials: Denials
    line_break_tag: str
    tag: str
    grade_before_cue: int
    context: int

    @classmethod
    def default(cls) -> Self:
        """The lexicon that a new model gets."""
        return cls(
            themes=dict(words.THEMES),
            certificate_cues=words.CERTIFICATE_CUES,
            certificates=[CertificatePattern(scheme.name, pattern) for scheme, pattern in words.CERTIFICATES],
            scales={name: GradeScale.of(scheme) for name, scheme in SCHEMES.items()},
            energy_scheme=ENERGY_LABEL.name,
            national_scales=[
                NationalScale(scheme.name, mention, grade) for scheme, mention, grade in words.NATIONAL_ENERGY_SCALES
            ],
            denials=Denials.default(),
            line_break_tag=words.LINE_BREAK_TAG,
            tag=words.TAG,
            grade_before_cue=_GRADE_BEFORE_CUE,
            context=_CONTEXT,
        )
