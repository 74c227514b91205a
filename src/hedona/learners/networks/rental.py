"""Azizi and Rudnytskyi, "Improving Real Estate Rental Estimations with Visual Data" (2022), sections 3.3 to 5.

A variant names its branches, joined by "+". The paper's are T, T+OPI, T+RPI, T+CI, T+SI and T+OPI+SI.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.spelling import spell
from hedona.learners.networks import image_inputs
from hedona.learners.networks.branches import Branch, Cnn, CnnLayout, Lstm, LstmLayout
from hedona.learners.networks.estimator import Network, NetworkEstimator
from hedona.learners.networks.frozen import FrozenBranch, FrozenLayout
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.inclusion import rental_rules
from hedona.learners.networks.settings import COMPACT, PAPER, RECIPES, TRAINING, with_recipe
from hedona.learners.networks.table_inputs import Standardiser, fit_table, only, table_feed
from hedona.learners.networks.text_inputs import text_columns
from hedona.learners.networks.training import Examples, Feed, rows_of
from hedona.learners.settings import names_in
from hedona.pictures.matching import SUFFIXES
from hedona.pictures.montage import MONTAGE_ROOMS
from hedona.preprocessing.design_matrix import PICTURE_MODALITIES

# Figure 6
TABLE_WIDTHS = (256, 128, 128, 64)
TABLE_DROPOUT = 0.1
COMPACT_TABLE_WIDTHS = (64, 64)
# Figure 8
CNN_HIDDEN_WIDTH = 16
CNN_WIDTH = 4

# Each part of a variant, and the input that it needs.
PARTS = {
    "T": "table",
    "OPI": "photos",  # the organised montage
    "RPI": "photos",  # the montage with its rooms in random places
    "ONE": "photos",  # one picture at a time: method 1 of section 3.3.2
    "ROOMS": "photos",  # one branch a room: method 2, proposed in section 5
    "CI": "unrelated",  # cats, or any pictures that have nothing to do with the homes
    "SI": "aerial",
    "STREET": "street",
    "TEXT": "text",  # proposed in section 5
}
# The other inputs are options.
_INPUT_WORDINGS = {"unrelated": "a folder of pictures in the setting 'unrelated'", "text": "a text column"}
# A branch for each input: the parts that "auto" takes, and the only ones in the compact recipe.
COMPACT_PARTS = ("T", "OPI", "SI", "STREET", "TEXT")
# These see a room at its size in the montage, so that only the arrangement differs.
_SINGLE_ROOMS = ("ONE", *MONTAGE_ROOMS)


def available_parts(homes: Homes, recipe: str, unrelated: str = "") -> list[str]:
    """The recipe's parts whose input these homes have: embeddings for the compact one, and files for the paper's."""
    has_input = {"table": True, "unrelated": bool(unrelated), "text": bool(text_columns(homes))}
    if recipe == COMPACT:
        has_input |= {kind: image_inputs.has(homes, f"@{kind}_embedding") for kind in PICTURE_MODALITIES}
        return [part for part in COMPACT_PARTS if has_input[PARTS[part]]]
    has_input |= {
        "photos": image_inputs.has(homes, image_inputs.ROOMS) or image_inputs.has(homes, image_inputs.READY_MONTAGE),
        "aerial": image_inputs.has(homes, "@aerial"),
        "street": image_inputs.has(homes, "@street"),
    }
    return [part for part, needed in PARTS.items() if has_input[needed]]


def unrelated_pictures(folder: Path) -> list[Path]:
    """The pictures of the control, in a fixed order."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise HedonaError(f"There are no pictures in {folder}. T+CI needs a folder of any unrelated ones.")
    return paths


@dataclass(frozen=True)
class RentalLayout:
    """The rental network's inputs and layers.

    In the paper's recipe, `pictures` has a CNN for each part of the variant, or for each room. In the compact one,
    `frozen` has a branch for each kind of picture and for text.
    """

    table: Standardiser
    table_widths: list[int]
    pictures: dict[str, CnnLayout]
    text: LstmLayout | None
    unrelated_folder: str
    frozen: dict[str, FrozenLayout] = field(default_factory=dict)


def _table_branch(input_width: int, widths: list[int]) -> nn.Sequential:
    """Figure 6: tanh layers, with dropout after the first."""
    layers = nn.Sequential(nn.Linear(input_width, widths[0]), nn.Tanh(), nn.Dropout(TABLE_DROPOUT))
    for before, after in pairwise(widths):
        layers.extend([nn.Linear(before, after), nn.Tanh()])
    return layers


class RentalNetwork(Network):
    """Figure 9: one linear layer on the outputs of the table's branch and the others."""

    def __init__(self, layout: RentalLayout) -> None:
        super().__init__()
        self.layout = layout
        self.table = _table_branch(max(layout.table.width, 1), layout.table_widths)
        branches: dict[str, Branch | FrozenBranch] = {name: Cnn(cnn) for name, cnn in layout.pictures.items()}
        branches |= {name: FrozenBranch(frozen) for name, frozen in layout.frozen.items()}
        if layout.text:
            branches["TEXT"] = Lstm(layout.text)
        self.branches = nn.ModuleDict(branches)
        branches_width = sum(branch.width for branch in branches.values())
        self.head = nn.Linear(layout.table_widths[-1] + branches_width, 1)

    @cached_property
    def _unrelated(self) -> list[image_inputs.PictureInput]:
        paths = unrelated_pictures(Path(self.layout.unrelated_folder))
        return [image_inputs.PictureInput.of(str(path)) for path in paths]

    def _unrelated_to(self, table: Floats) -> Array:
        """An unrelated picture for each home. It is drawn by the home's own row, so it is the same in any batch."""
        drawn = np.empty(len(table), object)
        for home, row in enumerate(table):
            number = crc32(row.round(3).tobytes()) % len(self._unrelated)
            drawn[home] = (self._unrelated[number],)
        return drawn

    def _pictures(self, branch: str, homes: Homes, table: Floats) -> Array:
        max_pictures = self.layout.pictures[branch].max_pictures
        match branch:
            case "OPI":
                return image_inputs.montages(homes, max_pictures)
            case "RPI":
                return image_inputs.shuffled_montages(homes, max_pictures)
            case "ONE":
                return image_inputs.rooms(homes)
            case "CI":
                return self._unrelated_to(table)
            case "SI":
                return image_inputs.single_pictures(homes, "@aerial", max_pictures)
            case "STREET":
                return image_inputs.single_pictures(homes, "@street", max_pictures)
            case room:
                return image_inputs.rooms(homes, [room])

    def read(self, homes: Homes) -> Feed:
        table = table_feed(self.layout.table, homes)
        feed = {branch: self._pictures(branch, homes, table) for branch in self.layout.pictures}
        feed |= {name: frozen.matrix(homes) for name, frozen in self.layout.frozen.items()}
        feed["T"] = table
        if self.layout.text:
            feed["TEXT"] = self.layout.text.passages(homes)
        return feed

    def examples(self, sales: Homes, targets: Floats) -> Examples:
        """With ONE, each picture is an example with its home's price. A home's value is then their mean."""
        feed = self.read(sales)
        if "ONE" not in feed:
            return Examples(feed, targets)
        homes = []
        singles: list[tuple[image_inputs.PictureInput] | None] = []
        for home, pictures in enumerate(feed["ONE"]):
            of_home = [(picture,) for picture in pictures] if pictures else [None]
            singles += of_home
            homes += [home] * len(of_home)
        rows = np.array(homes)
        return Examples({**rows_of(feed, rows), "ONE": np.fromiter(singles, object, len(singles))}, targets[rows])

    def forward(self, feed: Feed) -> Tensor:
        table = self.table(on_device(feed["T"]))
        encoded = [branch(feed[name]) for name, branch in self.branches.items()]
        scores: Tensor = self.head(torch.cat([table, *encoded], dim=1))
        return scores[:, 0]


class RentalNet(NetworkEstimator[RentalLayout]):
    """The rental paper's network as an estimator."""

    defaults: ClassVar[Mapping[str, Any]] = {
        **RECIPES,
        **TRAINING,
        # Section 3.3.3. The paper states no batch size, so this is Keras's.
        "optimiser": "adamax",
        "learning_rate": 0.0015,
        "cosine_decay": False,
        "l2": 0.0,
        "batch_size": 32,
        "epochs": 350,
        "patience": 25,
        "per_area": False,
        "variant": "auto",
        "rooms": ",".join(MONTAGE_ROOMS),
        "unrelated": "",
        "inclusion_rules": False,
    }

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(seed, settings)
        self.settings = with_recipe(self.defaults, settings or {})

    @property
    def reads_picture_files(self) -> bool:
        if self.settings["recipe"] == COMPACT:
            return False
        if self.settings["variant"] == "auto":
            return True
        return any(PARTS[part] in PICTURE_MODALITIES for part in self._named_parts())

    def included(self, sales: Homes) -> Bools:
        included = super().included(sales)
        if self.settings["inclusion_rules"]:
            for rule, passes in rental_rules(sales).items():
                if not passes.any():
                    raise HedonaError(f"No sale passes the paper's rule of {rule}. Leave 'inclusion_rules' off.")
                included &= passes
        return included

    def _named_parts(self) -> list[str]:
        parts = names_in(self.settings, "variant", tuple(PARTS), "+")
        if "T" not in parts:
            raise HedonaError("Every variant has the table. Name one such as T or T+OPI+SI.")
        papers_own = [part for part in parts if part not in COMPACT_PARTS]
        if papers_own and self.settings["recipe"] == COMPACT:
            raise HedonaError(f"The compact recipe has no {papers_own[0]}. Leave it out, or set recipe={PAPER}.")
        return parts

    def _parts(self, sales: Homes) -> list[str]:
        available = available_parts(sales, self.settings["recipe"], self.settings["unrelated"])
        if self.settings["variant"] == "auto":
            return [part for part in COMPACT_PARTS if part in available]
        parts = self._named_parts()
        lacking = [PARTS[part] for part in parts if part not in available]
        if lacking:
            needs = [_INPUT_WORDINGS.get(needed) or spell(needed) for needed in dict.fromkeys(lacking)]
            raise HedonaError(f"The variant {self.settings['variant']} needs {' and '.join(needs)}.")
        return parts

    def _cnn(self, branch: str) -> CnnLayout:
        side = self.settings["side"] // 2 if branch in _SINGLE_ROOMS else self.settings["side"]
        return CnnLayout.create(side, CNN_HIDDEN_WIDTH, CNN_WIDTH)

    def _compact_layout(self, sales: Homes) -> RentalLayout:
        modalities = [PARTS[part] for part in self._parts(sales) if part != "T"]
        frozen = {}
        for modality in modalities:
            layout = FrozenLayout.fit(only(sales, sales.of_modality(modality)), self.settings["noise"])
            if layout:
                frozen[modality] = layout
        return RentalLayout(fit_table(sales, compact=True), list(COMPACT_TABLE_WIDTHS), {}, None, "", frozen)

    def fit_layout(self, sales: Homes) -> RentalLayout:
        if self.settings["recipe"] == COMPACT:
            return self._compact_layout(sales)
        parts = self._parts(sales)
        rooms = names_in(self.settings, "rooms", MONTAGE_ROOMS)
        picture_branches = []
        for part in parts:
            if part == "ROOMS":
                picture_branches += rooms
            elif part not in ("T", "TEXT"):
                picture_branches.append(part)
        return RentalLayout(
            table=fit_table(sales),
            table_widths=list(TABLE_WIDTHS),
            pictures={branch: self._cnn(branch) for branch in picture_branches},
            text=LstmLayout.fit(sales, self.settings["tokens"]) if "TEXT" in parts else None,
            unrelated_folder=self.settings["unrelated"],
        )

    @staticmethod
    def build(layout: RentalLayout) -> Network:
        return RentalNetwork(layout)
