import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from hedona.core.errors import HedonaError
from hedona.encoders.jobs import EncoderJob
from hedona.encoders.weights import Weights
from hedona.encoders.worker.client import WORKER
from hedona.pictures.encoder import Encoder
from hedona.pictures.library import Library, embeddings_of


@pytest.fixture
def encoder(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("HEDONA_CACHE", str(tmp_path / "cache"))
    return Encoder.pin(str(tiny / "siglip"))


def embed(encoder, paths):
    return np.concatenate(
        [embeddings_of(found) for found in Library(paths).measure([encoder.job()], [[p] for p in paths])]
    )


@pytest.mark.parametrize(("float32", "tolerance"), [("1", 0.001), ("", 0.02)])
def test_the_tower_agrees_with_transformers(tiny, monkeypatch, float32, tolerance):
    monkeypatch.setenv("HEDONA_FLOAT32", float32)
    worker, expected = type(WORKER)(), np.load(tiny / "expected.npz")
    found = worker.call("embed_pictures", {"folder": str(tiny / "siglip")}, {"pixels": expected["pixels"]})
    worker.stop()
    np.testing.assert_allclose(found["embedding"], expected["embedding"], atol=tolerance)


def test_content_and_preprocessing_decide_what_is_encoded(encoder, noise, encoded):
    first = embed(encoder, [noise("a.png", 1), noise("copy.png", 1), noise("b.png", 2)])
    assert encoded == [2]
    assert (embed(encoder, [noise("renamed.png", 2)]) == first[2]).all()
    assert encoded == [2]
    embed(encoder, [noise("a.png", 3)])
    embed(replace(encoder, side=56), [noise("b.png", 2)])
    assert encoded == [2, 1, 1]


def test_a_damaged_record_is_encoded_again(encoder, noise, encoded, tmp_path):
    first = embed(encoder, [noise("a.png")])
    with closing(sqlite3.connect(tmp_path / "cache/embeddings.sqlite")) as database, database:
        database.execute("UPDATE records SET body = zeroblob(length(body))")
    assert (embed(encoder, [noise("a.png")]) == first).all()
    assert encoded == [1, 1]


def test_an_interrupted_run_keeps_its_finished_batches(encoder, noise, encoded, monkeypatch):
    paths, call = [noise(f"{seed}.png", seed) for seed in range(150)], WORKER.call

    def interrupted(*question):
        if encoded:
            raise KeyboardInterrupt
        return call(*question)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(WORKER, "call", interrupted)
        embed(encoder, paths)
    assert len(embed(encoder, paths)) == sum(encoded) == 150


def test_threads_get_their_own_answers(encoder, noise, tmp_path, monkeypatch):
    paths = [noise(f"{seed}.png", seed) for seed in range(24)]
    in_turn = [embed(encoder, [path]) for path in paths]
    monkeypatch.setenv("HEDONA_CACHE", str(tmp_path / "other"))
    with ThreadPoolExecutor(6) as pool:
        at_once = list(pool.map(lambda path: embed(encoder, [path]), paths))
    np.testing.assert_array_equal(at_once, in_turn)


def test_scripts_without_a_main_guard_share_the_cache_and_import_no_pytorch(encoder, noise, encoded, tmp_path):
    paths = [noise(f"{seed}.png", seed) for seed in range(100)]
    (tmp_path / "script.py").write_text(
        "import sys\nfrom hedona.pictures.encoder import Encoder\nfrom hedona.pictures.library import Library\n"
        "list(Library(sys.argv[2:]).measure([Encoder.pin(sys.argv[1]).job()], []))\nprint('torch' in sys.modules)"
    )
    command = [sys.executable, tmp_path / "script.py", encoder.weights.name, *paths]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ) for _ in range(2)]
    assert [run.communicate()[0].strip() for run in runs] == [b"False", b"False"]
    assert len(embed(encoder, paths)) == 100
    assert encoded == []


def test_weights_may_move_but_not_change(tiny, tmp_path):
    weights = Weights.pin(shutil.copytree(tiny / "siglip", tmp_path / "first"))
    (tmp_path / "first").rename(tmp_path / "moved")
    with pytest.raises(HedonaError, match="moved or changed"):
        weights.folder()
    assert weights.found_at(str(tmp_path / "moved")).folder() == (tmp_path / "moved").resolve()
    with (tmp_path / "moved/model.safetensors").open("ab") as file:
        file.write(b" ")
    with pytest.raises(HedonaError, match="differs"):
        weights.found_at(str(tmp_path / "moved"))


@pytest.fixture
def bare_bert(tiny, tmp_path, monkeypatch):
    """What `AutoModel.from_pretrained` leaves in the hub's cache: no tokenizer."""
    monkeypatch.setenv("HEDONA_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(tiny / "bert", tmp_path / "commit", ignore=shutil.ignore_patterns("tok*", "vocab*"))


def embed_texts(source):
    return EncoderJob("embed_texts", Weights.pin(source), settings={"length": 8}).embed_texts(
        ["lake view", "dark flat"]
    )


def test_a_partly_cached_text_encoder_is_completed(bare_bert, tiny, monkeypatch):
    def download(name, local_files_only, **options):
        if not local_files_only:
            shutil.copytree(tiny / "bert", bare_bert, dirs_exist_ok=True)
        return bare_bert

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    np.testing.assert_array_equal(embed_texts("owner/partly-cached"), embed_texts(tiny / "bert"))


def test_a_text_encoder_without_its_tokenizer_is_refused(bare_bert):
    with pytest.raises(HedonaError, match="lacks its tokenizer"):
        embed_texts(bare_bert)


def test_unfit_encoders_are_refused(tiny, tmp_path):
    for source, side, words in [(tiny / "bert", None, "SigLIP"), (tmp_path, None, "lacks"), (tiny / "siglip", 30, "8")]:
        with pytest.raises(HedonaError, match=words):
            Encoder.pin(str(source), side)
