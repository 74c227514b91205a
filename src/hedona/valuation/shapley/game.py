"""The game whose gains are shared out: the value of a home that has only some of its own facts."""

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import Column, Homes, Kind
from hedona.valuation.point_model import PointModel, Subjects
from hedona.valuation.shapley.typical import typical_home


def _differs(own: Column, typical: Column) -> Bools:
    unequal = (own.values != typical.values).reshape(len(own.values), -1).any(axis=1)
    return np.asarray(unequal & ~(own.missing & typical.missing))


def players(homes: Homes, typical: Homes, groups: list[list[str]]) -> Bools:
    """For each home, the groups in which it differs from the typical home. The others cannot move its value."""
    differences = [[_differs(homes.columns[name], typical.columns[name]) for name in names] for names in groups]
    return np.column_stack([np.any(each, axis=0) for each in differences])


def mixed_homes(homes: Homes, typical: Homes, groups: list[list[str]], rows: Ints, own: Bools) -> Homes:
    """For each of `rows`, that home in the groups that `own` marks, and the typical home in the others."""
    columns = {}
    for names, is_own in zip(groups, own.T, strict=True):
        places = np.where(is_own, rows, -1)
        for name in names:
            column = homes.columns[name]
            columns[name] = column.holding(np.concatenate([column.values, typical.columns[name].values])[places])
    return Homes(homes.rows[rows], columns)


def not_given(model: PointModel, subjects: Subjects, groups: list[list[str]]) -> Bools:
    """For each home, the groups of columns that say nothing of it. A blank category that means "none" does say so."""
    homes = subjects.homes
    is_silent = np.column_stack([homes.lacking(names) for names in groups])
    for place, names in enumerate(groups):
        column = homes.columns[names[0]]
        if column.kind is Kind.CATEGORY and column.modality == "attributes" and names[0] in model.facts:
            is_silent[:, place] &= subjects.untold[:, model.facts.index(names[0])]
    return is_silent


class Game:
    """For each of some homes, a game whose players are the groups of columns that set it apart from the typical home.

    What a home does not give is unknown in every coalition, so it is no player: the facts that are given get the
    credit for what is inferred from them.

    Attributes:
        subjects: The homes.
        groups: The names of the columns of each group.
        silent: For each home, the groups that it does not give.
        playing: For each home, the groups that are players.
    """

    def __init__(self, model: PointModel, subjects: Subjects, groups: list[list[str]]) -> None:
        self._model = model
        self._typical = typical_home(model)
        self.subjects = subjects
        self.groups = groups
        self.silent = not_given(model, subjects, groups)
        self.playing: Bools = players(subjects.homes, self._typical, groups) & ~self.silent

    def worth(self, rows: Ints, members: Bools) -> Floats:
        """The log value of each home in `rows`, where the players that are not `members` are the typical home's."""
        own = members | ~self.playing[rows]
        group_of = {name: place for place, names in enumerate(self.groups) for name in names}
        untold = self.subjects.untold[rows] & own[:, [group_of[name] for name in self._model.facts]]
        mixed = mixed_homes(self.subjects.homes, self._typical, self.groups, rows, own)
        return self._model.predict(mixed, self.subjects.folds[rows], untold)
