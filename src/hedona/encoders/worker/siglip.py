"""SigLIP's picture tower, straight from its weights.

Transformers takes longer to import than a home's photos take to encode, and its model gives neither patch embeddings
nor a smaller input that keeps the learned positions sharp. A test holds this one equal to it.
"""

import json
import math
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from hedona.encoders.worker.device import device, precision

_PREFIX = "vision_model."
# What a SigLIP configuration means when it leaves these out.
_DEFAULTS = {"num_attention_heads": 12, "num_hidden_layers": 12, "layer_norm_eps": 1e-6}


class PictureTower:
    def __init__(self, folder: Path) -> None:
        self.config = _DEFAULTS | json.loads((folder / "config.json").read_bytes())["vision_config"]
        self.weights: dict[str, Tensor] = {}
        for path in folder.glob("*.safetensors"):
            with safe_open(path, "pt") as file:
                for name in filter(lambda name: name.startswith(_PREFIX), file.keys()):
                    self.weights[name.removeprefix(_PREFIX)] = file.get_tensor(name).to(device(), precision())
        for part in ("weight", "bias"):
            stacked = self.weights.pop(f"head.attention.in_proj_{part}").chunk(3)
            self.weights |= {f"head.attention.{name}_proj.{part}": stacked[at] for at, name in enumerate("qkv")}
        # In float32 PyTorch multiplies with MKL, which is much slower than oneDNN on AMD's processors with AVX-512.
        # On those with only AVX2, MKL is the faster.
        has_avx512 = device().type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
        if has_avx512 and torch.backends.mkldnn.is_available() and precision() == torch.float32:
            for name, weight in self.weights.items():
                if name.startswith("encoder.") and weight.ndim == 2:
                    self.weights[name] = weight.to_mkldnn()

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _linear(self, name: str, tokens: Tensor) -> Tensor:
        weight, bias = self._pair(name)
        if weight.is_mkldnn:
            return functional.linear(tokens.to_mkldnn(), weight, bias).to_dense()
        return functional.linear(tokens, weight, bias)

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[-1:], *self._pair(name), self.config["layer_norm_eps"])

    def _mlp(self, name: str, tokens: Tensor) -> Tensor:
        return self._linear(f"{name}.fc2", functional.gelu(self._linear(f"{name}.fc1", tokens), approximate="tanh"))

    def _attend(self, name: str, asking: Tensor, tokens: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.{part}_proj", source)
            .unflatten(-1, (self.config["num_attention_heads"], -1))
            .transpose(1, 2)
            for part, source in zip("qkv", (asking, tokens, tokens), strict=True)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value)
        return self._linear(f"{name}.out_proj", mixed.transpose(1, 2).flatten(2))

    def tokens(self, pixels: Tensor) -> Tensor:
        """From uint8 (pictures, side, side, 3) to (pictures, patches, width)."""
        kernel, bias = self._pair("embeddings.patch_embedding")
        scaled = (pixels.to(device()).permute(0, 3, 1, 2) / 127.5 - 1).to(precision())
        patches = functional.conv2d(scaled, kernel, bias, stride=kernel.shape[-1])
        positions = self.weights["embeddings.position_embedding.weight"]
        grid = positions.T.unflatten(1, (math.isqrt(len(positions)), -1))[None]
        # The nearest learned position serves better than a blend of several.
        placed = patches + functional.interpolate(grid, patches.shape[2:], mode="nearest-exact")
        tokens = placed.flatten(2).mT.contiguous()
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layers.{number}"
            normed = self._norm(f"{layer}.layer_norm1", tokens)
            tokens += self._attend(f"{layer}.self_attn", normed, normed)
            tokens += self._mlp(f"{layer}.mlp", self._norm(f"{layer}.layer_norm2", tokens))
        return self._norm("post_layernorm", tokens)

    def _project(self, pooled: Tensor) -> Tensor:
        return functional.normalize(
            (pooled + self._mlp("head.mlp", self._norm("head.layernorm", pooled))).float(), dim=-1
        )

    def pool(self, tokens: Tensor) -> Tensor:
        """A unit embedding for each picture."""
        probe = self.weights["head.probe"].expand(len(tokens), -1, -1)
        return self._project(self._attend("head.attention", probe, tokens))[:, 0]

    def pool_each(self, tokens: Tensor) -> Tensor:
        """A unit embedding for each patch, as if the pooling head attended to it alone."""
        return self._project(self._linear("head.attention.out_proj", self._linear("head.attention.v_proj", tokens)))
