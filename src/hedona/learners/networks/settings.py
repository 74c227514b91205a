"""The networks' settings with their defaults, and the two recipes of the papers' own networks."""

from collections.abc import Mapping
from typing import Any

from hedona.core.errors import HedonaError

# Section 4.1 of the green value paper. The rental network overrides what its own paper states.
TRAINING = {
    "loss": "squared",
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
    "per_area": "auto",
    "iqr_rule": False,
    "side": 224,
    "tokens": 512,
}

PAPER = "paper"
COMPACT = "compact"
# Of the two networks that have both recipes. `noise` is explained at `FrozenBranch`.
RECIPES = {"recipe": "auto", "noise": 0.07}
# What the compact recipe changes, chosen on hold-outs of about 1,500 listings. With twice the learning rate and six
# times the penalty, the green network failed to learn.
COMPACT_TRAINING = {
    "loss": "huber",
    "optimiser": "adam",
    "learning_rate": 4e-3,
    "cosine_decay": True,
    "l2": 5e-4,
    "batch_size": 64,
    "epochs": 50,
    "patience": 50,
    "mixed_precision": False,
}
# Only the papers' recipes have these.
_OF_PAPERS = ("side", "tokens", "vit", "bert", "tuned_layers", "encoder_learning_rate", "augment", "rooms", "unrelated")


def with_recipe(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a network that has both recipes.

    Unless a recipe is named it is the compact one, or the paper's for whoever names its variants or sets its encoders.
    """
    papers_own = [name for name in _OF_PAPERS if name in given]
    recipe = given.get("recipe", "auto")
    if recipe == PAPER or (recipe == "auto" and (papers_own or "variant" in given)):
        return {**defaults, **given, "recipe": PAPER}
    unheeded = [name for name in papers_own if given[name] != defaults[name]]
    if unheeded:
        raise HedonaError(f"The compact recipe has no setting '{unheeded[0]}'. Leave it out, or set recipe={PAPER}.")
    return {**defaults, **COMPACT_TRAINING, **given, "recipe": COMPACT}
