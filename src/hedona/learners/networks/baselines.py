"""The green value paper's neural baselines (its Table 2): an MLP on the table joined to a CNN, an LSTM or both.

The paper gives no layers for them. The MLP is its own head, and the CNN is the rental paper's with a wider end.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from hedona.core.homes import Homes
from hedona.learners.networks.branches import Branch, Cnn, Lstm, price_head
from hedona.learners.networks.estimator import Network, NetworkEstimator, fit_table, table_feed
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import picture_columns, single_pictures
from hedona.learners.networks.table_inputs import Standardiser
from hedona.learners.networks.text_inputs import common_words, passages, text_columns
from hedona.learners.networks.training import Feed


@dataclass(frozen=True)
class Layout:
    table: Standardiser
    pictures: list[str]
    texts: list[str]
    vocabulary: list[str]


class Concatenation(Network):
    def __init__(self, layout: Layout, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.layout = layout
        branches: dict[str, Branch] = {name: Cnn(settings["side"], 64, 16) for name in layout.pictures}
        if layout.texts:
            branches["text"] = Lstm(layout.vocabulary, settings["tokens"])
        self.branches = nn.ModuleDict(branches)
        self.head = price_head(max(layout.table.width, 1) + sum(branch.width for branch in branches.values()))

    def read(self, homes: Homes) -> Feed:
        feed = {name: single_pictures(homes, name) for name in self.layout.pictures}
        if self.layout.texts:
            feed["text"] = passages(homes, self.layout.texts)
        return feed | {"table": table_feed(self.layout.table, homes)}

    def forward(self, feed: Feed) -> Tensor:
        parts = [on_device(feed["table"]), *(branch(feed[name]) for name, branch in self.branches.items())]
        scores: Tensor = self.head(torch.cat(parts, dim=1))
        return scores


class Mlp(NetworkEstimator[Layout]):
    sees_pictures: ClassVar[bool] = False
    reads_text: ClassVar[bool] = False

    def fit_layout(self, sales: Homes) -> Layout:
        texts = text_columns(sales) if self.reads_text else []
        vocabulary = common_words(passages(sales, texts)) if texts else []
        return Layout(fit_table(sales), picture_columns(sales) if self.sees_pictures else [], texts, vocabulary)

    def build(self, layout: Layout) -> Network:
        return Concatenation(layout, self.settings)


class CnnMlp(Mlp):
    sees_pictures = True


class LstmMlp(Mlp):
    reads_text = True


class CnnLstmMlp(Mlp):
    sees_pictures = reads_text = True
