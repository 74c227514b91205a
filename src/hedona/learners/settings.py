"""The one check of a learner's settings.

Settings say how a model is fitted. They are checked when a learner is made, and never when a saved one is opened.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Protocol

from hedona.core.errors import HedonaError


class Rule(Protocol):
    """The values that a setting takes. Its `str` completes "must be ..."."""

    def accepts(self, value: Any) -> bool: ...


@dataclass(frozen=True)
class Number:
    """A finite number up to `maximum`: from `minimum` if there is one, and otherwise above 0."""

    minimum: float | None = None
    maximum: float = math.inf
    whole: bool = False

    def accepts(self, value: Any) -> bool:
        is_number = isinstance(value, Integral if self.whole else Real) and not isinstance(value, bool)
        if not is_number:
            return False
        is_large_enough = value > 0 if self.minimum is None else value >= self.minimum
        return bool(is_large_enough and value <= self.maximum and value < math.inf)

    def __str__(self) -> str:
        noun = "a whole number" if self.whole else "a number"
        is_bounded = self.maximum < math.inf
        if self.minimum is None:
            return f"{noun} above 0 and up to {self.maximum}" if is_bounded else f"{noun} above 0"
        return f"{noun} from {self.minimum} to {self.maximum}" if is_bounded else f"{noun} of {self.minimum} or more"


@dataclass(frozen=True)
class OneOf:
    """One of a few values. 1 does not pass for True."""

    choices: tuple[Any, ...]

    def accepts(self, value: Any) -> bool:
        return any(type(value) is type(choice) and value == choice for choice in self.choices)

    def __str__(self) -> str:
        return "one of " + ", ".join(map(str, self.choices)).lower()


@dataclass(frozen=True)
class OfType:
    """Any value of one type."""

    kind: type
    wording: str

    def accepts(self, value: Any) -> bool:
        return isinstance(value, self.kind)

    def __str__(self) -> str:
        return self.wording


_SHARE = Number(maximum=1)
_LIGHTGBM_MAX_LEAVES = 131_072
# The large BERT and ViT have this many layers.
_MAX_ENCODER_LAYERS = 24

# A name means the same to every learner that has it. A setting that is not here goes by its default's type.
RULES: Mapping[str, Rule] = {
    "kernel_steps": Number(0, whole=True),
    "leaves": Number(2, _LIGHTGBM_MAX_LEAVES, whole=True),
    "column_share": _SHARE,
    "row_share": _SHARE,
    "gamma": Number(0),
    "optimiser": OneOf(("adam", "adamax")),
    "self_loops": OneOf(("separate", "shared", "none")),
    "loss": OneOf(("squared", "huber")),
    "recipe": OneOf(("auto", "compact", "paper")),
    "noise": Number(0),
    "per_area": OneOf(("auto", True, False)),
    "augment": OneOf(("auto", True, False)),
    "tuned_layers": OneOf(("auto", *range(_MAX_ENCODER_LAYERS + 1))),
    "batch_size": Number(2, 65_536, whole=True),
    "side": Number(16, 1024, whole=True),
    "tokens": Number(4, 512, whole=True),
    "l2": Number(0, 1),
}
_RULES_BY_TYPE: Mapping[type, Rule] = {
    bool: OfType(bool, "true or false"),
    str: OfType(str, "text"),
    int: Number(whole=True),
    float: Number(),
}


def check_settings(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse settings that the learner does not have, and values that they do not take, all in one message."""
    faults = []
    unknown = [f"'{name}'" for name in given if name not in defaults]
    if unknown:
        faults.append(f"This model has no setting {' or '.join(unknown)}. It has: {', '.join(defaults) or 'none'}.")
    for name, value in given.items():
        if name not in defaults:
            continue
        rule = RULES.get(name) or _RULES_BY_TYPE[type(defaults[name])]
        if not rule.accepts(value):
            faults.append(f"The setting '{name}' must be {rule}, not {value!r}.")
    if faults:
        raise HedonaError(" ".join(faults))


def names_in(settings: Mapping[str, Any], name: str, allowed: tuple[str, ...], separator: str = ",") -> list[str]:
    """The items of a setting that lists some of `allowed`, in the order of `allowed`."""
    given = {part.strip() for part in settings[name].split(separator) if part.strip()}
    unknown = given - set(allowed)
    if unknown:
        raise HedonaError(
            f"The setting '{name}' has no '{min(unknown)}'. Join any of {', '.join(allowed)} with '{separator}'."
        )
    return [part for part in allowed if part in given]
