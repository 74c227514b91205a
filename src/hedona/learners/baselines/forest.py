"""The rental paper's random forest. scikit-learn grows it, and NumPy walks it, so that it is saved as arrays."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.parallel import core_count, slices, thread_map
from hedona.learners.baselines.baseline import Baseline
from hedona.learners.boosting import rounded_down

WALKS_A_TASK = 100_000
# The paper drew three of its four columns at each split. Three of many would cripple the forest.
MIN_COLUMNS_A_SPLIT = 3


@dataclass(frozen=True)
class Nodes:
    """Every tree's nodes in a row. `numbers` is a split's threshold or a leaf's value. A leaf's column is below 0."""

    roots: Ints
    columns: Ints
    numbers: Floats
    children: Ints

    @classmethod
    def of(cls, trees: list[Any]) -> Self:
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]], dtype=np.int32)
        columns, numbers, children = [], [], []
        for tree, root in zip(trees, roots, strict=True):
            columns.append(tree.feature.astype(np.int16))
            numbers.append(
                np.where(tree.feature < 0, tree.value[:, 0, 0].astype(np.float32), rounded_down(tree.threshold))
            )
            children.append(np.column_stack([tree.children_left, tree.children_right]).astype(np.int32) + root)
        return cls(roots, np.concatenate(columns), np.concatenate(numbers), np.concatenate(children).ravel())

    def _total(self, matrix: Floats, roots: Ints) -> Floats:
        totals, cells = np.zeros(len(matrix)), matrix.ravel()
        homes, nodes = np.tile(np.arange(len(matrix)), len(roots)), np.repeat(roots, len(matrix)).astype(int)
        while len(nodes):
            columns, numbers = self.columns[nodes], self.numbers[nodes]
            if (arrived := columns < 0).any():
                totals += np.bincount(homes[arrived], numbers[arrived], len(totals))
                homes, nodes, columns, numbers = (part[~arrived] for part in (homes, nodes, columns, numbers))
            nodes = self.children[2 * nodes + (cells[homes * matrix.shape[1] + columns] > numbers)].astype(int)
        return totals

    def predict(self, matrix: Floats) -> Floats:
        """A task walks a few trees for all the homes, so that those trees stay in the processor's cache."""
        matrix, tasks = np.ascontiguousarray(matrix), slices(len(self.roots), WALKS_A_TASK // (len(matrix) + 1) + 1)
        totals = thread_map(lambda some: self._total(matrix, self.roots[some]), tasks)
        return np.asarray(sum(totals) / len(self.roots))


class Forest(Baseline[Nodes]):
    # The paper used R's randomForest, whose defaults the last two are.
    defaults: ClassVar = {"trees": 500, "column_share": 1 / 3, "node_size": 5}
    search_space: ClassVar = {"column_share": (0.1, 1.0), "node_size": (1, 20)}
    fold_count = 3
    probe_count = 4000

    def regress(self, matrix: Floats, log_prices: Floats) -> Nodes:
        from sklearn.ensemble import RandomForestRegressor

        drawn = max(int(self.settings["column_share"] * matrix.shape[1]), MIN_COLUMNS_A_SPLIT)
        forest = RandomForestRegressor(
            self.settings["trees"],
            max_features=min(drawn, matrix.shape[1]),
            min_samples_split=self.settings["node_size"] + 1,
            random_state=self.seed,
            n_jobs=core_count(),
        )
        return Nodes.of([tree.tree_ for tree in forest.fit(matrix, log_prices).estimators_])
