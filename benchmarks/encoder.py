"""Pictures a second from JPEG files to embeddings, with a cold cache, beside Transformers' own SigLIP 2.

python benchmarks/encoder.py DATA/markets/houses/photos [--count 80] [--only "Hedona"]

Each contender runs in a new process and encodes one other picture first, which is timed as its start.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hedona.encoders.worker.client import WORKER
from hedona.pictures.encoder import Encoder
from hedona.pictures.library import Library

BATCH = 16


def stock(dtype):
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    folder = Encoder.pin().weights.folder()
    processor, model = AutoImageProcessor.from_pretrained(folder), AutoModel.from_pretrained(folder, dtype=dtype)

    @torch.inference_mode()
    def encode(paths):
        for start in range(0, len(paths), BATCH):
            pictures = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            model.get_image_features(**processor(images=pictures, return_tensors="pt"))

    return encode


def hedona(side=None, float32=""):
    os.environ["HEDONA_FLOAT32"] = float32
    job = Encoder.pin(side=side).job()

    def encode(paths):
        if not all(Library(paths).measure([job], [[path] for path in paths])):
            sys.exit("A picture could not be read.")

    return encode


CONTENDERS = {
    "Transformers": lambda: stock("float32"),
    "Transformers, bfloat16": lambda: stock("bfloat16"),
    "Hedona, 224 px, float32": lambda: hedona(224, "1"),
    "Hedona, float32": lambda: hedona(float32="1"),
    "Hedona": hedona,
}


def measure(name, paths):
    began = time.perf_counter()
    encode = CONTENDERS[name]()
    encode(paths[:1])
    started = time.perf_counter()
    encode(paths[1:])
    rate = (len(paths) - 1) / (time.perf_counter() - started)
    WORKER.stop()
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return {"start": started - began, "rate": rate, "mb": peak / (2**20 if sys.platform == "darwin" else 2**10)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=80)
    parser.add_argument("--only", choices=CONTENDERS)
    arguments = parser.parse_args()
    if arguments.only:
        paths = sorted(map(str, arguments.folder.glob("*.jpg")))[: arguments.count + 1]
        with tempfile.TemporaryDirectory() as os.environ["HEDONA_CACHE"]:
            print(json.dumps(measure(arguments.only, paths)))
        return
    print("| Encoder | Pictures a second | Times stock | Start, s | Peak MB |\n|---|---|---|---|---|")
    baseline = None
    for name in CONTENDERS:
        run = subprocess.run([sys.executable, *sys.argv, "--only", name], check=True, stdout=subprocess.PIPE)
        start, rate, megabytes = json.loads(run.stdout).values()
        baseline = baseline or rate
        print(f"| {name} | {rate:.1f} | {rate / baseline:.1f} | {start:.1f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
