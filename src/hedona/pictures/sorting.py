"""The rental paper's three-stage sorting (section 2.2), by prompts in place of its trained classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.pictures.encoder import Encoder
from hedona.pictures.montage import MONTAGE_ROOMS
from hedona.pictures.prompts import GROUNDS, NOT_THE_PROPERTY, ROOMS, SCORES

KEPT = 0
_NOT_THE_PROPERTY_STAGE = 1
_NO_BUILDING_STAGE = 2


@dataclass(frozen=True)
class SortingRules:
    """The classes of each stage, the names of the scores, and the thresholds between them.

    A photo is dropped at stage 1 if its chance of not showing the property is above `max_chance_not_property`.
    Similarities are multiplied by `class_scale` or `score_scale` to give logits. Probabilities of a room that are
    within `tie` of each other count as equal. Of the rooms, only `exterior` is not indoors.

    An outdoor photo without the building is kept if it shows one of `grounds`, and dropped at stage 2 if it shows one
    of `no_building`.
    """

    rooms: tuple[str, ...]
    no_building: tuple[str, ...]
    not_the_property: tuple[str, ...]
    scores: tuple[str, ...]
    montage_rooms: tuple[str, ...]
    exterior: str
    max_chance_not_property: float
    class_scale: float
    score_scale: float
    tie: float
    grounds: tuple[str, ...] = ()

    @property
    def outdoors(self) -> tuple[str, ...]:
        """The classes of stage 2."""
        return (*self.grounds, *self.no_building)


DEFAULT_RULES = SortingRules(
    rooms=tuple(ROOMS),
    grounds=tuple(GROUNDS),
    no_building=(),
    not_the_property=tuple(NOT_THE_PROPERTY),
    scores=tuple(SCORES),
    montage_rooms=MONTAGE_ROOMS,
    exterior="exterior",
    max_chance_not_property=0.5,
    # About the scale that SigLIP learned for its similarities. Scores use less, so that they do not saturate.
    class_scale=110.0,
    score_scale=40.0,
    tie=0.01,
)


@dataclass(frozen=True)
class Sorted:
    """What was found in some photos, a row each."""

    dropped_at: Ints  # KEPT, or the stage: 1 is not the property, 2 is outdoors without the building
    labels: list[str]  # the room, or what else the photo shows
    rooms: Floats  # the probability of each of the rules' rooms, if it is one
    scores: Floats  # each of the rules' scores, from 0 to 1
    rules: SortingRules

    def scored_rows(self) -> Ints:
        """The photos that a home's scores come from: a garden says little of a condition that a room shows."""
        of_building = np.flatnonzero([label in self.rules.rooms for label in self.labels])
        return of_building if len(of_building) else np.flatnonzero(self.dropped_at == KEPT)

    def outdoor_rows(self) -> Ints:
        """The photos of the building's outside, its grounds and its view."""
        outdoors = (self.rules.exterior, *self.rules.grounds)
        return np.flatnonzero([label in outdoors for label in self.labels])

    def best_of_each_room(self) -> dict[str, int]:
        """The likeliest photo of each room; in a tie, the one whose likeliest alternative is least likely."""
        alternative = np.sort(self.rooms, axis=1)[:, -2]
        best = {}
        for number, room in enumerate(self.rules.rooms):
            rows = [row for row, label in enumerate(self.labels) if label == room]
            if rows:
                highest = self.rooms[rows, number].max()
                tied = [row for row in rows if self.rooms[row, number] >= highest - self.rules.tie]
                best[room] = min(tied, key=alternative.__getitem__)
        return best

    def montage_rows(self) -> list[int | None]:
        """The photo for each room of a montage. A missing room's place goes to the next best indoor photo."""
        best = self.best_of_each_room()
        chosen = [best.get(room) for room in self.rules.montage_rooms]
        indoor_rooms = set(self.rules.rooms) - {self.rules.exterior}
        indoor = [row for row, label in enumerate(self.labels) if label in indoor_rooms]
        # A room that is not shown yet comes before a second photo of one that is.
        ranked = sorted(indoor, key=lambda row: (row not in best.values(), -self.rooms[row].max()))
        spare = (row for row in ranked if row not in chosen)
        return [next(spare, None) if row is None else row for row in chosen]


def _softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _mean_embeddings(encoder: Encoder, groups: Sequence[Sequence[str]]) -> Floats:
    """A row for each group of prompts."""
    rows = encoder.embed_prompts([prompt for prompts in groups for prompt in prompts])
    ends = np.cumsum([len(prompts) for prompts in groups])
    return np.stack([part.mean(axis=0) for part in np.split(rows, ends[:-1])])


@dataclass(frozen=True)
class Sorter:
    """Embedded prompts. A model saves them, so that it needs no text tower and sorts as it did when it was fitted."""

    prompts: Floats
    labels: tuple[str, ...]  # of each prompt
    directions: Floats  # from the low end of each score to its high end
    rules: SortingRules

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        """What a new model gets."""
        classes = ROOMS | GROUNDS | NOT_THE_PROPERTY
        prompts = encoder.embed_prompts([prompt for prompts in classes.values() for prompt in prompts])
        labels = tuple(label for label, prompts in classes.items() for _ in prompts)
        high_ends = _mean_embeddings(encoder, [high for high, _ in SCORES.values()])
        low_ends = _mean_embeddings(encoder, [low for _, low in SCORES.values()])
        return cls(prompts, labels, high_ends - low_ends, DEFAULT_RULES)

    @cached_property
    def _prompt_weights(self) -> Floats:
        """Each prompt's weight in each class, such that a class gains nothing from having many prompts."""
        classes = [*self.rules.rooms, *self.rules.outdoors, *self.rules.not_the_property]
        belongs = np.array([[label == name for name in classes] for label in self.labels])
        weights: Floats = belongs / belongs.sum(axis=0).clip(1)
        return weights

    def sort(self, embeddings: Floats) -> Sorted:
        """Drop, label and score photos by their embeddings."""
        rules = self.rules
        embeddings = embeddings.astype(np.float64)
        chances = _softmax(rules.class_scale * embeddings @ self.prompts.T) @ self._prompt_weights
        chances /= chances.sum(axis=1, keepdims=True)
        ends = np.cumsum([len(rules.rooms), len(rules.outdoors)])
        room, outdoors, not_property = np.split(chances, ends, axis=1)

        labels = []
        for row in range(len(embeddings)):
            if not_property[row].sum() > rules.max_chance_not_property:
                labels.append(rules.not_the_property[not_property[row].argmax()])
            elif outdoors[row].sum() > room[row].sum():
                labels.append(rules.outdoors[outdoors[row].argmax()])
            else:
                labels.append(rules.rooms[room[row].argmax()])
        stages = dict.fromkeys(rules.not_the_property, _NOT_THE_PROPERTY_STAGE)
        stages |= dict.fromkeys(rules.no_building, _NO_BUILDING_STAGE)
        dropped_at = np.array([stages.get(label, KEPT) for label in labels], int)

        scores = 1 / (1 + np.exp(-rules.score_scale * embeddings @ self.directions.T))
        return Sorted(dropped_at, labels, room / room.sum(axis=1, keepdims=True), scores, rules)
