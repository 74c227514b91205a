"""Azizi and Rudnytskyi, "Improving Real Estate Rental Estimations with Visual Data" (2022), sections 3.3 to 5.

A variant names its branches, joined by "+". The paper's are T, T+OPI, T+RPI, T+CI, T+SI and T+OPI+SI.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.learners.networks import image_inputs as views
from hedona.learners.networks.branches import Branch, Cnn, Lstm
from hedona.learners.networks.estimator import Network, NetworkEstimator, fit_table, table_feed
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.inclusion import rental_rules
from hedona.learners.networks.settings import TRAINING
from hedona.learners.networks.table_inputs import Standardiser
from hedona.learners.networks.text_inputs import common_words, passages, text_columns
from hedona.learners.networks.training import Examples, Feed, rows_of
from hedona.learners.settings import names_in
from hedona.pictures.matching import SUFFIXES
from hedona.pictures.montage import MONTAGE_ROOMS

# Each part of a variant, and what it needs.
PARTS = {
    "T": "a table",
    "OPI": "--photos",  # the organised montage
    "RPI": "--photos",  # the montage with its rooms in random places
    "ONE": "--photos",  # one picture at a time: method 1 of section 3.3.2
    "ROOMS": "--photos",  # one branch a room: method 2, proposed in section 5
    "CI": "the setting unrelated=DIR",  # cats, or any pictures that have nothing to do with the homes
    "SI": "--aerial",
    "STREET": "--street",
    "TEXT": "a text column",  # proposed in section 5
}
_AUTOMATIC = ("T", "OPI", "SI", "STREET", "TEXT")
# These see a room at its size in the montage, so that only the arrangement differs.
_SINGLE_ROOMS = ("ONE", *MONTAGE_ROOMS)
_READERS: dict[str, Callable[[Homes], Array]] = {
    "OPI": views.montages,
    "RPI": views.shuffled_montages,
    "ONE": views.rooms,
    "SI": partial(views.single_pictures, name="@aerial"),
    "STREET": partial(views.single_pictures, name="@street"),
    **{room: partial(views.rooms, wanted=[room]) for room in MONTAGE_ROOMS},
}


def available_parts(homes: Homes, unrelated: str = "") -> list[str]:
    photos = views.has(homes, views.ROOMS) or views.has(homes, views.READY_MONTAGE)
    found = {"T": True, "CI": unrelated, "SI": views.has(homes, "@aerial"), "STREET": views.has(homes, "@street")}
    return [part for part in PARTS if (found | {"TEXT": text_columns(homes)}).get(part, photos)]


def unrelated_pictures(folder: Path) -> list[Path]:
    if not (paths := sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES)):
        raise HedonaError(f"There are no pictures in {folder}. T+CI needs a folder of any unrelated ones.")
    return paths


@dataclass(frozen=True)
class Layout:
    table: Standardiser
    branches: list[str]
    texts: list[str]
    vocabulary: list[str]


class RentalNetwork(Network):
    def __init__(self, layout: Layout, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.layout, self.unrelated = layout, Path(settings["unrelated"])
        # Figure 6
        self.table = nn.Sequential(
            *(nn.Linear(max(layout.table.width, 1), 256), nn.Tanh(), nn.Dropout(0.1)),
            *(nn.Linear(256, 128), nn.Tanh(), nn.Linear(128, 128), nn.Tanh(), nn.Linear(128, 64), nn.Tanh()),
        )
        # Figure 8
        sides = {name: settings["side"] // (2 if name in _SINGLE_ROOMS else 1) for name in layout.branches}
        branches: dict[str, Branch] = {name: Cnn(side) for name, side in sides.items() if name != "TEXT"}
        if "TEXT" in layout.branches:
            branches["TEXT"] = Lstm(layout.vocabulary, settings["tokens"])
        # Figure 9
        self.branches = nn.ModuleDict(branches)
        self.head = nn.Linear(64 + sum(branch.width for branch in branches.values()), 1)

    @cached_property
    def _unrelated_views(self) -> list[views.View]:
        return [views.View.of(str(path)) for path in unrelated_pictures(self.unrelated)]

    def _unrelated_to(self, table: Floats) -> Array:
        """Drawn by the home's own row, so that it has the same picture in any batch."""
        pool = self._unrelated_views
        return np.fromiter(((pool[crc32(row.round(3).tobytes()) % len(pool)],) for row in table), object, len(table))

    def read(self, homes: Homes) -> Feed:
        feed = {name: _READERS[name](homes) for name in self.branches.keys() & _READERS.keys()}
        feed["T"] = table_feed(self.layout.table, homes)
        if "CI" in self.branches:
            feed["CI"] = self._unrelated_to(feed["T"])
        if "TEXT" in self.branches:
            feed["TEXT"] = passages(homes, self.layout.texts)
        return feed

    def examples(self, sales: Homes, targets: Floats) -> Examples:
        """With ONE, each picture is an example with its home's price. A home's value is then their mean."""
        feed = self.read(sales)
        if "ONE" not in feed:
            return Examples(feed, targets)
        singles = [(row, view and (view,)) for row, seen in enumerate(feed["ONE"]) for view in seen or [None]]
        rows = np.array([row for row, _ in singles])
        pictures = np.fromiter((single for _, single in singles), object, len(singles))
        return Examples({**rows_of(feed, rows), "ONE": pictures}, targets[rows])

    def forward(self, feed: Feed) -> Tensor:
        parts = [self.table(on_device(feed["T"])), *(branch(feed[name]) for name, branch in self.branches.items())]
        scores: Tensor = self.head(torch.cat(parts, dim=1))
        return scores[:, 0]


class RentalNet(NetworkEstimator[Layout]):
    defaults: ClassVar[Mapping[str, Any]] = TRAINING | {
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

    def included(self, sales: Homes) -> Bools:
        included = super().included(sales)
        if self.settings["inclusion_rules"]:
            for rule, passes in rental_rules(sales).items():
                if not passes.any():
                    raise HedonaError(f"No sale passes the paper's rule of {rule}. Leave inclusion_rules off.")
                included &= passes
        return included

    def _parts(self, sales: Homes) -> list[str]:
        available = available_parts(sales, self.settings["unrelated"])
        if self.settings["variant"] == "auto":
            return [part for part in _AUTOMATIC if part in available]
        parts = names_in(self.settings, "variant", tuple(PARTS), "+")
        if "T" not in parts:
            raise HedonaError("Every variant has the table. Name one such as T or T+OPI+SI.")
        for part in sorted(set(parts) - set(available)):
            raise HedonaError(f"The variant {self.settings['variant']} needs {PARTS[part]}.")
        return parts

    def fit_layout(self, sales: Homes) -> Layout:
        parts, rooms = self._parts(sales), names_in(self.settings, "rooms", MONTAGE_ROOMS)
        branches = [name for part in parts[1:] for name in (rooms if part == "ROOMS" else [part])]
        texts = text_columns(sales) if "TEXT" in parts else []
        return Layout(fit_table(sales), branches, texts, common_words(passages(sales, texts)) if texts else [])

    def build(self, layout: Layout) -> Network:
        return RentalNetwork(layout, self.settings)
