"""What the worker can be asked. Each task but `batch_size` returns arrays with a row for each picture or text."""

import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from hedona.core.arrays import Array
from hedona.encoders.worker.device import device, precision
from hedona.encoders.worker.siglip import PictureTower

_MASK_SIDE = 64
_PADDING_STEP = 32
_picture_tower = cache(PictureTower)


@cache
def _pretrained(kind: str, folder: str) -> Any:
    """A Transformers class by its name, loaded from a folder. Pickled weights and a model's own code are refused."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loader = getattr(transformers, kind)
    if "Model" not in kind:
        return loader.from_pretrained(folder, trust_remote_code=False)
    # Segmenters are many and varied, and not all of them run in half precision.
    dtype = torch.float32 if "Segmentation" in kind else precision()
    return loader.from_pretrained(folder, dtype=dtype, use_safetensors=True, trust_remote_code=False).to(device())


def batch_size() -> dict[str, Tensor]:
    return {"size": torch.tensor([16 if device().type == "cpu" else 128])}


def embed_pictures(folder: str, pixels: Tensor) -> dict[str, Tensor]:
    tower = _picture_tower(Path(folder))
    return {"embedding": tower.pool(tower.tokens(pixels))}


def embed_streets(folder: str, pixels: Tensor, towards_green: Tensor) -> dict[str, Tensor]:
    """With the embedding, how far each patch lies in the direction of vegetation."""
    tower = _picture_tower(Path(folder))
    tokens = tower.tokens(pixels)
    margin = tower.pool_each(tokens).cpu() @ towards_green
    return {"embedding": tower.pool(tokens), "margin": margin.unflatten(1, (math.isqrt(margin.shape[1]), -1))}


def segment_streets(folder: str, pixels: Tensor, labels: str) -> dict[str, Tensor]:
    """The share of each part of a picture that a segmentation model gives a class whose name matches `labels`."""
    from transformers import MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING

    config, processor = _pretrained("AutoConfig", folder), _pretrained("AutoImageProcessor", folder)
    green = [number for number, name in config.id2label.items() if re.search(labels, name, re.IGNORECASE)]
    if not green:
        raise ValueError("none of its classes is vegetation. Name a model trained on Cityscapes or ADE20K.")
    kind = "Semantic" if type(config) in MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING else "Universal"
    model = _pretrained(f"AutoModelFor{kind}Segmentation", folder)
    covers = []
    for view in pixels:
        outputs = model(**processor(images=view.numpy(), return_tensors="pt").to(device()))
        (classes,) = processor.post_process_semantic_segmentation(outputs, target_sizes=[tuple(view.shape[:2])])
        is_green = torch.isin(classes.cpu(), torch.tensor(green)).float()
        covers.append(functional.adaptive_avg_pool2d(is_green[None], _MASK_SIDE))
    return {"cover": torch.cat(covers)}


def embed_prompts(folder: str, texts: list[str]) -> dict[str, Tensor]:
    """SigLIP reads the last position, so it needs the full padding that it was trained with."""
    model = _pretrained("SiglipTextModel", folder)
    length = model.config.max_position_embeddings
    tokens = _pretrained("AutoTokenizer", folder)(texts, padding="max_length", max_length=length, return_tensors="pt")
    return {"embedding": functional.normalize(model(tokens.input_ids.to(device())).pooler_output.float(), dim=-1)}


def embed_texts(folder: str, texts: list[str], length: int) -> dict[str, Tensor]:
    """The mean of the tokens. A text's padding depends on it alone, so its rounding is the same in any batch."""
    tokenize, model = _pretrained("AutoTokenizer", folder), _pretrained("AutoModel", folder)
    tokens = tokenize(
        texts, padding="max_length", padding_side="right", truncation=True, max_length=length, return_tensors="pt"
    ).to(device())
    widths = (tokens.attention_mask.sum(1) / _PADDING_STEP).ceil().int() * _PADDING_STEP
    sums = torch.zeros(len(texts), model.config.hidden_size, device=device())
    for width in widths.unique():
        alike = {name: values[widths == width, :width] for name, values in tokens.items()}
        sums[widths == width] = (model(**alike).last_hidden_state.float() * alike["attention_mask"][..., None]).sum(1)
    return {"embedding": functional.normalize(sums)}


_TASKS: dict[str, Callable[..., dict[str, Tensor]]] = {
    "batch_size": batch_size,
    "embed_pictures": embed_pictures,
    "embed_streets": embed_streets,
    "segment_streets": segment_streets,
    "embed_prompts": embed_prompts,
    "embed_texts": embed_texts,
}


def run(task: str, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> dict[str, Array]:
    with torch.inference_mode():
        results = _TASKS[task](**settings, **{name: torch.from_numpy(array) for name, array in arrays.items()})
    if not all(result.isfinite().all() for result in results.values()):
        raise ValueError("its numbers overflowed. Set HEDONA_FLOAT32=1.")
    return {name: result.to("cpu", torch.float16).contiguous().numpy() for name, result in results.items()}
