"""The networks' shared settings, and the check that a user's are usable."""

import math
from collections.abc import Mapping
from typing import Any

from hedona.core.errors import HedonaError

# Section 4.1 of the green value paper. The rental network overrides what its own paper states.
TRAINING = {
    "optimiser": "adam",
    "learning_rate": 1e-3,
    "cosine_decay": True,
    "l2": 1e-4,
    "batch_size": 64,
    "accumulation": 1,
    "epochs": 200,
    "patience": 20,
    "mixed_precision": True,
    "checkpoints": "",
    "per_area": True,
    "iqr_rule": False,
    "side": 224,
    "tokens": 512,
}
# A list is the only values allowed, and a tuple the least and the most. Other numbers must be above 0.
_ALLOWED: dict[str, list[Any] | tuple[float, float]] = {
    "optimiser": ["adam", "adamax"],
    "self_loops": ["separate", "shared", "none"],
    "augment": ["auto", True, False],
    "tuned_layers": ["auto", *range(25)],
    "batch_size": (2, 65_536),
    "side": (16, 1024),
    "tokens": (4, 512),
    "l2": (0, 1),
}


def _fault(name: str, value: Any, default: Any) -> str | None:
    allowed = _ALLOWED.get(name)
    if isinstance(allowed, list):
        fits = any(value == choice and type(value) is type(choice) for choice in allowed)
        return None if fits else "one of " + ", ".join(map(str, allowed)).lower()
    if isinstance(default, bool | str):
        return None if type(value) is type(default) else "true or false" if isinstance(default, bool) else "text"
    kinds, noun = ((int,), "a whole number") if isinstance(default, int) else ((int, float), "a number")
    is_number = isinstance(value, kinds) and not isinstance(value, bool)
    if allowed:
        return None if is_number and allowed[0] <= value <= allowed[1] else f"{noun} from {allowed[0]} to {allowed[1]}"
    return None if is_number and 0 < value < math.inf else f"{noun} above 0"


def check_settings(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if wanted := _fault(name, value, defaults[name]):
            raise HedonaError(f"The setting {name} must be {wanted}, not {value!r}.")


def names_in(settings: Mapping[str, Any], name: str, allowed: tuple[str, ...], separator: str = ",") -> list[str]:
    """A setting that lists some of `allowed`."""
    given = [part.strip() for part in settings[name].split(separator) if part.strip()]
    for unknown in sorted(set(given) - set(allowed)):
        raise HedonaError(
            f"The setting {name} has no '{unknown}'. Join any of {', '.join(allowed)} with '{separator}'."
        )
    return [part for part in allowed if part in given]
