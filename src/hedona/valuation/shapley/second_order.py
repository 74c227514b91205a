"""Shapley values to second order, from about one prediction a player.

A fact's effect is the mean of what it adds to the typical home and what it adds to the home itself. That is its Shapley
value wherever facts interact only in pairs. What larger interactions leave over is shared out in proportion.
"""

import numpy as np

from hedona.core.arrays import Array, Floats, Ints
from hedona.core.homes import Column
from hedona.core.properties.fingerprints import combined
from hedona.preprocessing.attributes import category_codes
from hedona.valuation.shapley.game import Game

NO_PLAYER = -1


def second_order_values(game: Game) -> tuple[Floats, Floats]:
    """Each home's log value, and the effect of each group of columns on it."""
    size, group_count = game.playing.shape
    player_homes, player_groups = np.nonzero(game.playing)
    # A case for each player of each home, after one for each home in which no player is singled out.
    homes = np.concatenate([np.arange(size), player_homes])
    groups = np.concatenate([np.full(size, NO_PLAYER), player_groups])
    is_singled_out = groups[:, None] == np.arange(group_count)

    # The typical home with three bedrooms is the same for all the homes that have three, so it is valued once.
    _, distinct, copies = np.unique(_lone_fact_keys(game, homes, groups), return_index=True, return_inverse=True)
    worth = game.worth(np.concatenate([homes, homes[distinct]]), np.vstack([~is_singled_out, is_singled_out[distinct]]))
    whole, without_player = np.split(worth[: len(homes)], [size])
    typical, with_player_alone = np.split(worth[len(homes) :][copies], [size])

    added_to_typical = with_player_alone - typical[player_homes]
    added_to_home = whole[player_homes] - without_player
    effects = np.zeros(game.playing.shape)
    effects[game.playing] = (added_to_typical + added_to_home) / 2

    left_over = whole - typical - effects.sum(axis=1)
    sizes = np.abs(effects)
    total_sizes = sizes.sum(axis=1, keepdims=True)
    shares = np.divide(sizes, total_sizes, out=np.zeros_like(sizes), where=total_sizes > 0)
    return whole, effects + left_over[:, None] * shares


def _lone_fact_keys(game: Game, homes: Ints, groups: Ints) -> Array:
    """A hash of all that decides the value of the typical home with one group of another home's facts."""
    subjects = game.subjects
    size = len(subjects.homes)
    unknown = np.packbits(np.hstack([game.silent, subjects.untold]), axis=1).astype(np.uint64)
    contexts = combined([subjects.folds.astype(np.uint64), *unknown.T], size)
    entries = np.zeros((size, len(game.groups) + 1), np.uint64)
    for place in np.flatnonzero(game.playing.any(axis=0)):
        entries[:, place] = combined((_codes(subjects.homes.columns[name]) for name in game.groups[place]), size)
    return combined([contexts[homes], groups.astype(np.uint64), entries[homes, groups]], len(homes))


def _codes(column: Column) -> Array:
    """Numbers that are equal only where the entries are. Positions and embeddings count as all different."""
    values = column.values
    if values.ndim > 1:
        return np.arange(len(values), dtype=np.uint64)
    if values.dtype == object:
        return category_codes(values, list(set(values))).astype(np.uint64)
    return np.unique(values, return_inverse=True)[1].astype(np.uint64)
