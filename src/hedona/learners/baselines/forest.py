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
class ForestNodes:
    """A forest as the nodes of all its trees in a row.

    `numbers` is a split's threshold or a leaf's value. A leaf's column is below 0. `children` has two items a node:
    the left child, then the right.
    """

    roots: Ints
    columns: Ints
    numbers: Floats
    children: Ints

    @classmethod
    def of(cls, trees: list[Any]) -> Self:
        """From scikit-learn's trees."""
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]], dtype=np.int32)
        columns = []
        numbers = []
        children = []
        for tree, root in zip(trees, roots, strict=True):
            is_leaf = tree.feature < 0
            leaf_values = tree.value[:, 0, 0].astype(np.float32)
            pairs = np.column_stack([tree.children_left, tree.children_right]).astype(np.int32)
            columns.append(tree.feature.astype(np.int16))
            numbers.append(np.where(is_leaf, leaf_values, rounded_down(tree.threshold)))
            children.append(root + pairs.ravel())
        return cls(roots, np.concatenate(columns), np.concatenate(numbers), np.concatenate(children))

    def _total(self, matrix: Floats, roots: Ints) -> Floats:
        """Each home's sum over some trees. Every pair of home and tree is a walk, and all take each step together."""
        totals = np.zeros(len(matrix))
        cells = matrix.ravel()
        homes = np.tile(np.arange(len(matrix)), len(roots))
        nodes = np.repeat(roots, len(matrix)).astype(int)
        while len(nodes):
            columns = self.columns[nodes]
            numbers = self.numbers[nodes]
            arrived = columns < 0
            if arrived.any():
                totals += np.bincount(homes[arrived], numbers[arrived], len(totals))
                walking = ~arrived
                homes = homes[walking]
                nodes = nodes[walking]
                columns = columns[walking]
                numbers = numbers[walking]
            goes_right = cells[homes * matrix.shape[1] + columns] > numbers
            nodes = self.children[2 * nodes + goes_right].astype(int)
        return totals

    def predict(self, matrix: Floats) -> Floats:
        """The mean of the trees. A task walks a few for all the homes, so that they stay in the processor's cache."""
        matrix = np.ascontiguousarray(matrix)
        trees_a_task = WALKS_A_TASK // (len(matrix) + 1) + 1
        tasks = slices(len(self.roots), trees_a_task)
        totals = thread_map(lambda some: self._total(matrix, self.roots[some]), tasks)
        return np.asarray(sum(totals) / len(self.roots))


class Forest(Baseline[ForestNodes]):
    """A random forest."""

    # The paper used R's randomForest, whose defaults the last two are.
    defaults: ClassVar = {"trees": 500, "column_share": 1 / 3, "node_size": 5}
    search_space: ClassVar = {"column_share": (0.1, 1.0), "node_size": (1, 20)}
    fold_count = 3
    probe_count = 4000

    def regress(self, matrix: Floats, log_prices: Floats) -> ForestNodes:
        from sklearn.ensemble import RandomForestRegressor

        drawn = max(int(self.settings["column_share"] * matrix.shape[1]), MIN_COLUMNS_A_SPLIT)
        forest = RandomForestRegressor(
            self.settings["trees"],
            max_features=min(drawn, matrix.shape[1]),
            min_samples_split=self.settings["node_size"] + 1,
            random_state=self.seed,
            n_jobs=core_count(),
        )
        forest.fit(matrix, log_prices)
        return ForestNodes.of([tree.tree_ for tree in forest.estimators_])
