"""The rental paper's three-stage sorting (section 2.2), by prompts in place of its trained classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.pictures.encoder import Encoder
from hedona.pictures.montage import MONTAGE_ROOMS
from hedona.pictures.prompts import NO_BUILDING, NOT_THE_PROPERTY, ROOMS, SCORES

KEPT = 0
# Probabilities of a room that are this close count as a tie.
_TIE = 0.01
# About the scale that SigLIP learned for its similarities. Scores use less, so that they do not saturate.
_CLASS_SCALE, _SCORE_SCALE = 110.0, 40.0
_ROOM_NAMES = list(ROOMS)
_LABELS = [*ROOMS, *NO_BUILDING, *NOT_THE_PROPERTY]


@dataclass(frozen=True)
class Sorted:
    """What was found in some photos, a row each."""

    dropped_at: Ints  # KEPT, or the stage: 1 is not the property, 2 is outdoors without the building
    labels: list[str]  # the room, or what a dropped picture shows
    rooms: Floats  # the probability of each of ROOMS, if it is one
    scores: Floats  # each of SCORES, from 0 to 1

    def best_of_each_room(self) -> dict[str, int]:
        """The likeliest photo of each room; in a tie, the one whose likeliest alternative is least likely."""
        alternative = np.sort(self.rooms, axis=1)[:, -2]
        best = {}
        for number, room in enumerate(ROOMS):
            if rows := [row for row, label in enumerate(self.labels) if label == room]:
                highest = self.rooms[rows, number].max()
                tied = [row for row in rows if self.rooms[row, number] >= highest - _TIE]
                best[room] = min(tied, key=alternative.__getitem__)
        return best

    def montage_rows(self) -> list[int | None]:
        """The photo for each of MONTAGE_ROOMS. A missing room's place goes to the next best indoor photo."""
        best = self.best_of_each_room()
        chosen = [best.get(room) for room in MONTAGE_ROOMS]
        indoor = [row for row, label in enumerate(self.labels) if label in ROOMS and label != "exterior"]
        # A room that is not shown yet comes before a second photo of one that is.
        ranked = sorted(indoor, key=lambda row: (row not in best.values(), -self.rooms[row].max()))
        spare = (row for row in ranked if row not in chosen)
        return [next(spare, None) if row is None else row for row in chosen]


def _shares(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _centres(encoder: Encoder, groups: Mapping[str, Sequence[str]]) -> Floats:
    rows = encoder.embed_prompts([prompt for prompts in groups.values() for prompt in prompts])
    ends = np.cumsum([len(prompts) for prompts in groups.values()])
    return np.stack([part.mean(axis=0) for part in np.split(rows, ends[:-1])])


@dataclass(frozen=True)
class Sorter:
    """Embedded prompts. A model saves them, so that it needs no text tower and sorts as it did when it was fitted."""

    prompts: Floats
    labels: tuple[str, ...]  # of each prompt
    directions: Floats  # from the low end of each score to its high end

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        classes = ROOMS | NO_BUILDING | NOT_THE_PROPERTY
        prompts = encoder.embed_prompts([prompt for prompts in classes.values() for prompt in prompts])
        labels = tuple(label for label, prompts in classes.items() for _ in prompts)
        high, low = (_centres(encoder, {name: ends[end] for name, ends in SCORES.items()}) for end in (0, 1))
        return cls(prompts, labels, high - low)

    @cached_property
    def _members(self) -> Floats:
        """Each prompt's weight in each class, such that a class gains nothing from having many prompts."""
        belongs = np.array([[label == name for name in _LABELS] for label in self.labels])
        weights: Floats = belongs / belongs.sum(axis=0).clip(1)
        return weights

    def sort(self, embeddings: Floats) -> Sorted:
        embeddings = embeddings.astype(np.float64)
        chances = _shares(_CLASS_SCALE * embeddings @ self.prompts.T) @ self._members
        chances /= chances.sum(axis=1, keepdims=True)
        room, outdoors, other = np.split(chances, [len(ROOMS), len(ROOMS) + len(NO_BUILDING)], axis=1)
        dropped_at = np.select([other.sum(axis=1) > 0.5, outdoors.sum(axis=1) > room.sum(axis=1)], [1, 2], KEPT)
        by_stage = [(_ROOM_NAMES, room), (list(NOT_THE_PROPERTY), other), (list(NO_BUILDING), outdoors)]
        labels = [by_stage[stage][0][by_stage[stage][1][row].argmax()] for row, stage in enumerate(dropped_at)]
        scores = 1 / (1 + np.exp(-_SCORE_SCALE * embeddings @ self.directions.T))
        return Sorted(dropped_at, labels, room / room.sum(axis=1, keepdims=True), scores)
