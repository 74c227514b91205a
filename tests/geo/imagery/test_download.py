import io
import stat
import time
import zipfile
from email.utils import formatdate

import pytest

from hedona.core.errors import HedonaError
from hedona.files.download import ATTEMPTS, Downloader
from hedona.studies import sred_archive

TABLE = "SRED_data/metadata/train_data.csv"


def zipped(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "content")
    return buffer.getvalue()


def test_the_rate_and_retry_after_are_obeyed(server):
    answers = iter([(429, {"Retry-After": "1"}, b""), (403, {}, b"Application request limit reached"), b"done"])
    server.answer, start = lambda _: next(answers), time.monotonic()
    with Downloader(5) as downloader:
        assert downloader.get(server.url) == b"done"
    assert server.seen[1][2] - start >= 1
    assert server.seen[2][2] - start >= 1.2


@pytest.mark.parametrize(
    ("answer", "words", "requests"),
    [
        ((429, {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}, b""), "asks for a pause", 1),
        ((503, {}, b""), "status 503", ATTEMPTS),
        ((200, {"Content-Length": "9"}, b"cut"), "failed", ATTEMPTS),
        ((401, {}, b""), "key or token", 1),
        (b"x" * 101, "limit", 1),
    ],
)
def test_failures_are_plain_and_hide_the_key(server, answer, words, requests):
    server.answer = lambda _: answer
    with Downloader(1000) as downloader, pytest.raises(HedonaError, match=words) as caught:
        downloader.get(f"{server.url}/?key=SECRET", limit=100)
    assert "SECRET" not in str(caught.value)
    assert len(server.seen) == requests


def test_sred_is_unpacked_once_with_its_credit(cli, server, tmp_path):
    archive = zipped(TABLE, "SRED_data/processed_images/train/satellite/1.jpeg", "__MACOSX/._x")
    server.answer = lambda path: archive if path == "/asset" else (302, {"Location": "/asset"}, b"")
    for _ in range(2):
        assert cli("fetch", "sred", "-o", tmp_path / "sred", "--url", server.url).code == 0
    files = {path.relative_to(tmp_path / "sred").as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"metadata/train_data.csv", "processed_images/train/satellite/1.jpeg", "CREDIT.txt"}
    assert len(server.seen) == 2


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = stat.S_IFLNK << 16
    return member


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (zipped(TABLE, "../outside"), "outside its folder"),
        (zipped(TABLE, link()), "a link"),
        (zipped(TABLE, "a", "b"), "limit"),
        (zipped("other.csv"), "not SRED"),
        (b"<html>", "not a sound ZIP"),
    ],
    ids=["escape", "link", "many", "other", "page"],
)
def test_a_bad_archive_leaves_nothing(cli, server, tmp_path, monkeypatch, archive, words):
    monkeypatch.setattr(sred_archive, "MAX_FILES", 2)
    server.answer = lambda _: archive
    run = cli("fetch", "sred", "-o", tmp_path / "sred", "--url", server.url)
    assert (run.code, words in run.err) == (2, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
