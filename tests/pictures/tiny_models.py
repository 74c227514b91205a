"""Writes tiny random models into the folder named on the command line."""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers

folder = Path(sys.argv[1])
torch.manual_seed(0)
torch.set_grad_enabled(False)
small = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}

vision = small | {"image_size": 56, "patch_size": 8}
siglip = transformers.SiglipModel(transformers.SiglipConfig(vision_config=vision, text_config=small)).eval()
for parameter in siglip.vision_model.parameters():
    parameter += 0.05 * torch.randn_like(parameter)
siglip.save_pretrained(folder / "siglip")
pixels = torch.randint(256, (3, 56, 56, 3), dtype=torch.uint8)
expected = siglip.vision_model(pixel_values=pixels.permute(0, 3, 1, 2) / 127.5 - 1).pooler_output
np.savez(folder / "expected.npz", pixels=pixels, embedding=torch.nn.functional.normalize(expected))

words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "lake", "view", "dark", "flat"]
transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder / "bert")
transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **small)).save_pretrained(folder / "bert")

# Each of these finds its first class everywhere.
for name, labels in {"trees": ["tree", "road"], "lamps": ["streetlight", "grass"], "cats": ["cat", "dog"]}.items():
    config = transformers.SegformerConfig(
        hidden_sizes=[8] * 4, depths=[1] * 4, decoder_hidden_size=8, id2label=dict(enumerate(labels))
    )
    segmenter = transformers.SegformerForSemanticSegmentation(config)
    segmenter.decode_head.classifier.bias[0] = 100
    segmenter.save_pretrained(folder / name)
    (folder / name / "preprocessor_config.json").write_text(
        '{"image_processor_type": "SegformerImageProcessor", "size": 64}'
    )
