"""The network of "Data-Driven Green Value Assessment of Urban Real Estate", sections 3.2 to 3.5 and 4.1."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Homes
from hedona.learners.networks.branches import Branch, dense_stack, padded, price_head
from hedona.learners.networks.encoders import Bert, Vit
from hedona.learners.networks.estimator import Network, NetworkEstimator
from hedona.learners.networks.frozen import FrozenBranch
from hedona.learners.networks.green_layout import (
    MODALITIES,
    BertLayout,
    GreenLayout,
    ImageLayout,
    SpatialLayout,
    TextLayout,
    VitLayout,
    points_of,
)
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import PictureInput, all_pictures
from hedona.learners.networks.settings import PAPER, RECIPES, TRAINING, with_recipe
from hedona.learners.networks.spatial_graph import SpatialGraph
from hedona.learners.networks.table_inputs import table_feed
from hedona.learners.networks.training import Examples, Feed, TrainingRecipe, infer
from hedona.learners.settings import names_in

POOLING_DROPOUT = 0.2
RADII_M = [300.0, 500.0, 800.0, 1000.0, 1500.0]


class AttentionPool(nn.Module):
    """A weighted mean of a home's tokens or pictures, with learned weights."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_width, width)
        self.context = nn.Linear(width, 1, bias=False)
        self.reduce = nn.Sequential(nn.Dropout(POOLING_DROPOUT), nn.Linear(input_width, width))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scores = self.context(self.hidden(states).tanh())[..., 0]  # (7)
        weights = scores.masked_fill(~mask, -torch.inf).softmax(dim=1)  # (8)
        pooled: Tensor = self.reduce((weights[:, None] @ states)[:, 0])  # (9)
        return pooled


class VitBranch(Branch):
    """A home's pictures through ViT, pooled. Each kind gets a learned mark, to tell a street from a kitchen."""

    def __init__(self, layout: VitLayout) -> None:
        super().__init__(layout.width)
        self.vit = Vit(layout.weights, layout.tuned_layers, layout.side, layout.augment)
        self.pool = AttentionPool(self.vit.width, layout.width)
        self.marks = nn.Parameter(torch.zeros(len(layout.columns), self.vit.width))

    def encode(self, items: list[tuple[tuple[int, PictureInput], ...]]) -> Tensor:
        kinds = np.array([kind for of_home in items for kind, _ in of_home])
        pictures = [picture for of_home in items for _, picture in of_home]
        states = self.vit(pictures) + self.marks[on_device(kinds)]  # (3)
        by_home = states.split([len(of_home) for of_home in items])
        pooled: Tensor = self.pool(*padded(by_home))
        return pooled


class BertBranch(Branch):
    """A home's text through BERT, pooled."""

    def __init__(self, layout: BertLayout) -> None:
        super().__init__(layout.width)
        self.bert = Bert(layout.weights, layout.tuned_layers, layout.max_tokens)
        self.pool = AttentionPool(self.bert.width, layout.width)

    def encode(self, items: list[str]) -> Tensor:
        states, mask = self.bert(items)  # (6)
        pooled: Tensor = self.pool(states, mask)
        return pooled


class ImageModality(Network):
    """ViT's features beside GVI (2), NDVI (4) and LST (5)."""

    def __init__(self, layout: ImageLayout) -> None:
        super().__init__()
        self.layout = layout
        self.pictures = VitBranch(layout.vit) if layout.vit else None
        self.frozen = FrozenBranch(layout.frozen) if layout.frozen else None
        self.width = sum(part.width for part in (layout.indicators, layout.vit, layout.frozen) if part)

    def read(self, homes: Homes) -> Feed:
        feed = {"indicators": self.layout.indicators.matrix(homes)}
        if self.layout.vit:
            feed["pictures"] = all_pictures(homes, self.layout.vit.columns, self.layout.vit.max_pictures)
        if self.layout.frozen:
            feed["picture_vectors"] = self.layout.frozen.matrix(homes)
        return feed

    def forward(self, feed: Feed) -> Tensor:
        deep = [self.pictures(feed["pictures"])] if self.pictures else []
        if self.frozen:
            deep.append(self.frozen(feed["picture_vectors"]))
        return torch.cat([on_device(feed["indicators"]), *deep], dim=1)


class TextModality(Network):
    """BERT's features beside the certificates' embeddings and the green claims."""

    def __init__(self, layout: TextLayout) -> None:
        super().__init__()
        self.layout = layout
        self.passages = BertBranch(layout.bert) if layout.bert else None
        # Row 0 is no certificate. All start at zero, so that a level which no sale has adds nothing.
        tables = [torch.zeros(levels + 1, layout.certificate_width) for levels in layout.certificates.values()]
        self.certificates = nn.ModuleList(nn.Embedding.from_pretrained(table, freeze=False) for table in tables)
        self.frozen = FrozenBranch(layout.frozen) if layout.frozen else None
        self.width = sum(part.width for part in (layout.claims, layout.bert, layout.frozen) if part)
        self.width += layout.certificate_width * len(tables)

    def read(self, homes: Homes) -> Feed:
        feed: dict[str, Array] = {"claims": self.layout.claims.matrix(homes), "levels": self.layout.levels(homes)}
        if self.layout.bert:
            feed["passages"] = self.layout.bert.passages(homes)
        if self.layout.frozen:
            feed["text_vectors"] = self.layout.frozen.matrix(homes)
        return feed

    def forward(self, feed: Feed) -> Tensor:
        levels = on_device(feed["levels"])
        embedded = [embed(levels[:, place]) for place, embed in enumerate(self.certificates)]  # (10)
        attended = [self.passages(feed["passages"])] if self.passages else []
        if self.frozen:
            attended.append(self.frozen(feed["text_vectors"]))
        return torch.cat([*attended, *embedded, on_device(feed["claims"])], dim=1)  # (11)


class GraphLayer(nn.Module):
    """Equation 14, given the neighbours' weighted sum.

    As printed ("none"), a home's own attributes are no input. With the usual self-loop ("shared") they are one
    part in as many as it has neighbours. So by default the self-loop has weights of its own ("separate").
    """

    def __init__(self, input_width: int, width: int, self_loops: str) -> None:
        super().__init__()
        self.is_shared = self_loops == "shared"
        self.neighbours = nn.Linear(input_width, width, bias=False)
        self.own = nn.Linear(input_width, width) if self_loops == "separate" else None

    def forward(self, own: Tensor, summed: Tensor, loop: Tensor) -> Tensor:
        if self.is_shared:
            summed = summed + loop[:, None] * own
        mixed = self.neighbours(summed)
        if self.own:
            mixed = mixed + self.own(own)
        return functional.relu(mixed)


class SpatialModality(Network):
    """A two-layer GCN over the training sales. A step computes only the nodes that its batch touches."""

    def __init__(self, layout: SpatialLayout) -> None:
        super().__init__()
        self.layout = layout
        self.width = layout.width
        counts_self = layout.self_loops == "shared"
        self.graph = SpatialGraph(layout.points, layout.radius_m, layout.max_neighbours, counts_self)
        self.first = GraphLayer(layout.nodes.shape[1], layout.width, layout.self_loops)
        self.second = GraphLayer(layout.width, layout.width, layout.self_loops)
        self.nodes = self._linked(layout.nodes, self.graph.among_nodes)

    def _linked(self, table: Floats, edges: csr_array) -> dict[str, Any]:
        links, loop = self.graph.normalised(edges)  # (13)
        return {"own": table, "summed": links @ self.layout.nodes, "loop": loop, "links": links}

    def read(self, homes: Homes) -> Feed:
        table = table_feed(self.layout.table, homes)  # (12)
        return self._linked(table, self.graph.edges_from(points_of(homes)))

    def _first(self, feed: Feed, rows: Array | slice) -> Tensor:
        inputs = [on_device(feed[name][rows]) for name in ("own", "summed", "loop")]
        states: Tensor = self.first(*inputs)
        return states

    def forward(self, feed: Feed) -> Tensor:
        links = feed["links"]
        touched, places = np.unique(links.indices, return_inverse=True)
        # The sparse product of the links and the nodes' states, in a form that has a gradient on every device.
        summed = functional.embedding_bag(
            on_device(places),
            self._first(self.nodes, touched).float(),
            on_device(links.indptr[:-1].astype(np.int64)),
            mode="sum",
            per_sample_weights=on_device(links.data),
        )
        own = self._first(feed, slice(None))
        states: Tensor = self.second(own, summed, on_device(feed["loop"]))  # (15)
        return states


class GreenNetwork(Network):
    """The modalities, attention among them, a gate that weighs them, and an MLP."""

    def __init__(self, layout: GreenLayout) -> None:
        super().__init__()
        self.modalities: dict[str, ImageModality | TextModality | SpatialModality] = {}
        if layout.image:
            self.modalities["image"] = ImageModality(layout.image)
        if layout.text:
            self.modalities["text"] = TextModality(layout.text)
        if layout.spatial:
            self.modalities["spatial"] = SpatialModality(layout.spatial)
        for name, modality in self.modalities.items():
            self.add_module(name, modality)

        fusion = layout.fusion
        count = len(self.modalities)
        self.temperature = fusion.temperature
        self.projections = nn.ModuleList(nn.Linear(part.width, fusion.width) for part in self.modalities.values())
        self.attention = None
        if fusion.attention and count > 1:
            self.attention = nn.MultiheadAttention(fusion.width, fusion.heads, batch_first=True)
        self.gate = None
        if fusion.gating and count > 1:
            self.gate = dense_stack(count * fusion.width, fusion.gate_widths, dropout=0)
            self.gate.append(nn.Linear(fusion.gate_widths[-1], count))
        self.head = price_head(fusion.width, layout.head_widths)

    def read(self, homes: Homes) -> Feed:
        return {name: part for modality in self.modalities.values() for name, part in modality.read(homes).items()}

    def examples(self, sales: Homes, targets: Floats) -> Examples:
        """The training sales are the graph's nodes, and none of them is its own neighbour."""
        feed: dict[str, Any] = {}
        for modality in self.modalities.values():
            feed |= modality.nodes if isinstance(modality, SpatialModality) else modality.read(sales)
        return Examples(feed, targets)

    def gated(self, feed: Feed) -> tuple[Tensor, Tensor]:
        """Each modality's vector after cross-modal attention, and its weight."""
        pairs = zip(self.projections, self.modalities.values(), strict=True)
        vectors = torch.stack([project(modality(feed)) for project, modality in pairs], dim=1)
        if self.attention:
            attended, _ = self.attention(vectors, vectors, vectors, need_weights=False)
            vectors = vectors + attended
        scores = self.gate(vectors.flatten(1)) if self.gate else vectors.new_zeros(vectors.shape[:2])
        return vectors, (scores.float() / self.temperature).softmax(dim=1)

    def forward(self, feed: Feed) -> Tensor:
        vectors, gates = self.gated(feed)
        scores: Tensor = self.head((gates[..., None] * vectors).sum(dim=1))  # (16)
        return scores


class GreenNet(NetworkEstimator[GreenLayout]):
    """The green value paper's network as an estimator."""

    network: GreenNetwork
    defaults: ClassVar[Mapping[str, Any]] = {
        **RECIPES,
        **TRAINING,
        "modalities": "image,text,spatial",
        "attention": True,
        "gating": True,
        "temperature": 1.0,
        "radius_m": 800.0,
        "self_loops": "separate",
        "vit": "google/vit-base-patch16-224",
        "bert": "auto",
        "tuned_layers": "auto",
        "encoder_learning_rate": 2e-5,
        "augment": "auto",
    }
    search_space: ClassVar[Mapping[str, list[Any] | tuple[float, float]]] = {
        **NetworkEstimator.search_space,
        "radius_m": RADII_M,
    }

    def __init__(self, seed: int = 0, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(seed, settings)
        self.settings = with_recipe(self.defaults, settings or {})

    @property
    def reads_picture_files(self) -> bool:
        return self.settings["recipe"] == PAPER and "image" in names_in(self.settings, "modalities", MODALITIES)

    def fit_layout(self, sales: Homes) -> GreenLayout:
        return GreenLayout.fit(sales, self.settings)

    def _recipe(self) -> TrainingRecipe:
        """Pictures' embeddings are learned slowly, and a few validation sales often favour an early epoch by chance.

        So a fit that has them, and that lets its learning rate decay to the end, keeps its last epoch.
        """
        recipe = super()._recipe()
        has_embeddings = self.layout.image is not None and self.layout.image.frozen is not None
        decays_to_the_end = recipe.cosine_decay and recipe.patience >= recipe.epochs
        return replace(recipe, keeps_last_epoch=has_embeddings and decays_to_the_end)

    @staticmethod
    def build(layout: GreenLayout) -> Network:
        return GreenNetwork(layout)

    def describe(self) -> dict[str, str]:
        encoders = {}
        if self.layout.image and self.layout.image.vit:
            encoders["network picture encoder"] = str(self.layout.image.vit.weights)
        if self.layout.text and self.layout.text.bert:
            encoders["network text encoder"] = str(self.layout.text.bert.weights)
        return encoders

    def gates(self, homes: Homes) -> dict[str, Floats]:
        """Each modality's weight in equation 16, home by home."""
        weights = infer(lambda feed: self.network.gated(feed)[1], self.network.read(homes), len(homes))
        by_modality = weights.reshape(-1, len(self.network.modalities)).T
        return dict(zip(self.network.modalities, by_modality, strict=True))
