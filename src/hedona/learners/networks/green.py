"""The network of "Data-Driven Green Value Assessment of Urban Real Estate", sections 3.2 to 3.5 and 4.1."""

from collections.abc import Mapping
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
from hedona.learners.networks.estimator import Network, NetworkEstimator, table_feed
from hedona.learners.networks.green_layout import ImageLayout, Layout, SpatialLayout, TextLayout, points_of
from hedona.learners.networks.hardware import on_device
from hedona.learners.networks.image_inputs import View, all_pictures
from hedona.learners.networks.settings import TRAINING
from hedona.learners.networks.spatial_graph import SpatialGraph
from hedona.learners.networks.text_inputs import passages
from hedona.learners.networks.training import Examples, Feed, infer

POOLED, CERTIFICATE, GRAPH_HIDDEN = 256, 16, 256
HEADS, HEAD_WIDTH, GATE_LAYERS = 8, 64, (256, 512)
RADII_M = [300.0, 500.0, 800.0, 1000.0, 1500.0]


class AttentionPool(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.context = nn.Linear(width, POOLED), nn.Linear(POOLED, 1, bias=False)
        self.reduce = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, POOLED))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        scores = self.context(self.hidden(states).tanh())[..., 0]  # (7)
        weights = scores.masked_fill(~mask, -torch.inf).softmax(dim=1)  # (8)
        pooled: Tensor = self.reduce((weights[:, None] @ states)[:, 0])  # (9)
        return pooled


class Pictures(Branch):
    """Each kind of picture gets a learned mark, so that the pooling can tell a street from a kitchen."""

    def __init__(self, vit: Vit, kinds: int) -> None:
        super().__init__(POOLED)
        self.vit, self.pool, self.marks = vit, AttentionPool(vit.width), nn.Parameter(torch.zeros(kinds, vit.width))

    def encode(self, items: list[tuple[tuple[int, View], ...]]) -> Tensor:
        kinds, views = zip(*(pair for pairs in items for pair in pairs), strict=True)
        states = self.vit(list(views)) + self.marks[on_device(np.array(kinds))]  # (3)
        pooled: Tensor = self.pool(*padded(states.split([len(pairs) for pairs in items])))
        return pooled


class Passages(Branch):
    def __init__(self, bert: Bert) -> None:
        super().__init__(POOLED)
        self.bert, self.pool = bert, AttentionPool(bert.width)

    def encode(self, items: list[str]) -> Tensor:
        pooled: Tensor = self.pool(*self.bert(items))  # (6)
        return pooled


class ImageModality(Network):
    """ViT's features beside GVI (2), NDVI (4) and LST (5)."""

    def __init__(self, layout: ImageLayout, settings: Mapping[str, Any], tuned: int, augment: bool) -> None:
        super().__init__()
        self.layout = layout
        vit = layout.vit and Vit(layout.vit, tuned, settings["side"], augment)
        self.pictures = Pictures(vit, len(layout.pictures)) if vit else None
        self.width = layout.indicators.width + (POOLED if vit else 0)

    def read(self, homes: Homes) -> Feed:
        pictures = {"pictures": all_pictures(homes, self.layout.pictures)} if self.pictures else {}
        return {"indicators": self.layout.indicators.matrix(homes), **pictures}

    def forward(self, feed: Feed) -> Tensor:
        deep = [self.pictures(feed["pictures"])] if self.pictures else []
        return torch.cat([on_device(feed["indicators"]), *deep], dim=1)


class TextModality(Network):
    def __init__(self, layout: TextLayout, settings: Mapping[str, Any], tuned: int) -> None:
        super().__init__()
        self.layout = layout
        self.passages = Passages(Bert(layout.bert, tuned, settings["tokens"])) if layout.bert else None
        # Row 0 is no certificate. All start at zero, so that a level which no sale has adds nothing.
        tables = [torch.zeros(levels + 1, CERTIFICATE) for levels in layout.certificates.values()]
        self.certificates = nn.ModuleList(nn.Embedding.from_pretrained(table, freeze=False) for table in tables)
        self.width = layout.claims.width + CERTIFICATE * len(tables) + (POOLED if layout.bert else 0)

    def read(self, homes: Homes) -> Feed:
        texts = {"passages": passages(homes, self.layout.texts, self.layout.placeholder)} if self.passages else {}
        return {"claims": self.layout.claims.matrix(homes), "levels": self.layout.levels(homes), **texts}

    def forward(self, feed: Feed) -> Tensor:
        levels = on_device(feed["levels"])
        embedded = [embed(levels[:, place]) for place, embed in enumerate(self.certificates)]  # (10)
        attended = [self.passages(feed["passages"])] if self.passages else []
        return torch.cat([*attended, *embedded, on_device(feed["claims"])], dim=1)  # (11)


class GraphLayer(nn.Module):
    """Equation 14, given the neighbours' weighted sum.

    As printed ("none"), a home's own attributes are no input. With the usual self-loop ("shared") they are one
    part in as many as it has neighbours. So by default the self-loop has weights of its own ("separate").
    """

    def __init__(self, width: int, self_loops: str) -> None:
        super().__init__()
        self.is_shared = self_loops == "shared"
        self.neighbours = nn.Linear(width, GRAPH_HIDDEN, bias=False)
        self.own = nn.Linear(width, GRAPH_HIDDEN) if self_loops == "separate" else None

    def forward(self, own: Tensor, summed: Tensor, loop: Tensor) -> Tensor:
        mixed = self.neighbours(summed + loop[:, None] * own if self.is_shared else summed)
        return functional.relu(mixed + self.own(own) if self.own else mixed)


class SpatialModality(Network):
    """A two-layer GCN over the training sales. A step computes only the nodes that its batch touches."""

    def __init__(self, layout: SpatialLayout, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.layout, self.width, loops = layout, GRAPH_HIDDEN, settings["self_loops"]
        self.graph = SpatialGraph(layout.points, settings["radius_m"], counts_self=loops == "shared")
        self.first, self.second = GraphLayer(layout.nodes.shape[1], loops), GraphLayer(GRAPH_HIDDEN, loops)
        self.nodes = self._linked(layout.nodes, self.graph.among_nodes)

    def _linked(self, table: Floats, edges: csr_array) -> dict[str, Any]:
        links, loop = self.graph.normalised(edges)  # (13)
        return {"own": table, "summed": links @ self.layout.nodes, "loop": loop, "links": links}

    def read(self, homes: Homes) -> Feed:
        table = table_feed(self.layout.table, homes)  # (12)
        return self._linked(table, self.graph.edges_from(points_of(homes)))

    def _first(self, feed: Feed, rows: Array | slice) -> Tensor:
        states: Tensor = self.first(*(on_device(feed[name][rows]) for name in ("own", "summed", "loop")))
        return states

    def forward(self, feed: Feed) -> Tensor:
        links = feed["links"]
        touched, places = np.unique(links.indices, return_inverse=True)
        summed = functional.embedding_bag(
            on_device(places),
            self._first(self.nodes, touched).float(),
            on_device(links.indptr[:-1].astype(np.int64)),
            mode="sum",
            per_sample_weights=on_device(links.data),
        )
        states: Tensor = self.second(self._first(feed, slice(None)), summed, on_device(feed["loop"]))  # (15)
        return states


class GreenNetwork(Network):
    def __init__(self, layout: Layout, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.modalities: dict[str, ImageModality | TextModality | SpatialModality] = {}
        if layout.image:
            self.modalities["image"] = ImageModality(layout.image, settings, layout.tuned_layers, layout.augment)
        if layout.text:
            self.modalities["text"] = TextModality(layout.text, settings, layout.tuned_layers)
        if layout.spatial:
            self.modalities["spatial"] = SpatialModality(layout.spatial, settings)
        for name, modality in self.modalities.items():
            self.add_module(name, modality)
        width, count, self.temperature = HEADS * HEAD_WIDTH, len(self.modalities), settings["temperature"]
        self.projections = nn.ModuleList(nn.Linear(modality.width, width) for modality in self.modalities.values())
        self.attention = self.gate = None
        if settings["attention"] and count > 1:
            self.attention = nn.MultiheadAttention(width, HEADS, batch_first=True)
        if settings["gating"] and count > 1:
            self.gate = dense_stack(count * width, GATE_LAYERS, 0).append(nn.Linear(GATE_LAYERS[-1], count))
        self.head = price_head(width)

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
            vectors = vectors + self.attention(vectors, vectors, vectors, need_weights=False)[0]
        scores = self.gate(vectors.flatten(1)) if self.gate else vectors.new_zeros(vectors.shape[:2])
        return vectors, (scores.float() / self.temperature).softmax(dim=1)

    def forward(self, feed: Feed) -> Tensor:
        vectors, gates = self.gated(feed)
        scores: Tensor = self.head((gates[..., None] * vectors).sum(dim=1))  # (16)
        return scores


class GreenNet(NetworkEstimator[Layout]):
    network: GreenNetwork
    defaults: ClassVar[Mapping[str, Any]] = TRAINING | {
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

    def fit_layout(self, sales: Homes) -> Layout:
        return Layout.fit(sales, self.settings)

    def build(self, layout: Layout) -> Network:
        return GreenNetwork(layout, self.settings)

    def describe(self) -> dict[str, str]:
        encoders = {}
        if self.layout.image and self.layout.image.vit:
            encoders["network picture encoder"] = str(self.layout.image.vit)
        if self.layout.text and self.layout.text.bert:
            encoders["network text encoder"] = str(self.layout.text.bert)
        return encoders

    def gates(self, homes: Homes) -> dict[str, Floats]:
        """Each modality's weight in equation 16, home by home."""
        weights = infer(lambda feed: self.network.gated(feed)[1], self.network.read(homes), len(homes))
        return dict(zip(self.network.modalities, weights.reshape(-1, len(self.network.modalities)).T, strict=True))
