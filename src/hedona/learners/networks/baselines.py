"""The green value paper's neural baselines (its Table 2): an MLP on the table joined to a CNN, an LSTM or both.

The paper gives no layers for them. The MLP is its own head, and the CNN is the rental paper's with a wider end.
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from hedona.core.homes import Homes
from hedona.learners.networks.branches import HEAD_WIDTHS, Branch, Cnn, CnnLayout, Lstm, LstmLayout, price_head
from hedona.learners.networks.estimator import Network, NetworkEstimator
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import picture_columns, single_pictures
from hedona.learners.networks.table_inputs import Standardiser, fit_table, table_feed
from hedona.learners.networks.text_inputs import text_columns
from hedona.learners.networks.training import Feed

CNN_HIDDEN_WIDTH = 64
CNN_WIDTH = 16


@dataclass(frozen=True)
class ConcatenationLayout:
    """A baseline's inputs and layers. `pictures` has a CNN for each column of pictures."""

    table: Standardiser
    pictures: dict[str, CnnLayout]
    text: LstmLayout | None
    head_widths: list[int]


class Concatenation(Network):
    """An MLP on the table and the branches' outputs, side by side."""

    def __init__(self, layout: ConcatenationLayout) -> None:
        super().__init__()
        self.layout = layout
        branches: dict[str, Branch] = {name: Cnn(cnn) for name, cnn in layout.pictures.items()}
        if layout.text:
            branches["text"] = Lstm(layout.text)
        self.branches = nn.ModuleDict(branches)
        table_width = max(layout.table.width, 1)
        branches_width = sum(branch.width for branch in branches.values())
        self.head = price_head(table_width + branches_width, layout.head_widths)

    def read(self, homes: Homes) -> Feed:
        feed = {name: single_pictures(homes, name, cnn.max_pictures) for name, cnn in self.layout.pictures.items()}
        if self.layout.text:
            feed["text"] = self.layout.text.passages(homes)
        feed["table"] = table_feed(self.layout.table, homes)
        return feed

    def forward(self, feed: Feed) -> Tensor:
        encoded = [branch(feed[name]) for name, branch in self.branches.items()]
        scores: Tensor = self.head(torch.cat([on_device(feed["table"]), *encoded], dim=1))
        return scores


class Mlp(NetworkEstimator[ConcatenationLayout]):
    """The table alone."""

    sees_pictures: ClassVar[bool] = False
    reads_text: ClassVar[bool] = False

    @property
    def reads_picture_files(self) -> bool:
        return self.sees_pictures

    def fit_layout(self, sales: Homes) -> ConcatenationLayout:
        pictures = {}
        if self.sees_pictures:
            cnn = CnnLayout.create(self.settings["side"], CNN_HIDDEN_WIDTH, CNN_WIDTH)
            pictures = dict.fromkeys(picture_columns(sales), cnn)
        text = None
        if self.reads_text and text_columns(sales):
            text = LstmLayout.fit(sales, self.settings["tokens"])
        return ConcatenationLayout(fit_table(sales), pictures, text, list(HEAD_WIDTHS))

    @staticmethod
    def build(layout: ConcatenationLayout) -> Network:
        return Concatenation(layout)


class CnnMlp(Mlp):
    """The table and the pictures."""

    sees_pictures = True


class LstmMlp(Mlp):
    """The table and the text."""

    reads_text = True


class CnnLstmMlp(Mlp):
    """The table, the pictures and the text."""

    sees_pictures = True
    reads_text = True
