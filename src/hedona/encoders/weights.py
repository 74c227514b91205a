"""Pretrained weights, from the Hugging Face hub or a folder, pinned so that a model always gets the same ones."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from hedona.core.errors import HedonaError, require_extra
from hedona.files.atomic import checksum

logger = logging.getLogger(__name__)

_FILES = ("*.json", "*.safetensors", "*.txt", "*.model")
_BY_CONTENT = "sha256:"
# A tokenizer keeps its vocabulary in one of these.
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")


@cache
def _checksum(files: tuple[tuple[Path, int, int], ...]) -> str:
    """Sizes and times come with the paths so that a changed file is read again."""
    listing = "".join(f"{path.name} {checksum(path)}\n" for path, _, _ in files)
    return _BY_CONTENT + hashlib.sha256(listing.encode()).hexdigest()


def _revision_of(folder: Path) -> str:
    paths = sorted(path for pattern in _FILES for path in folder.glob(pattern))
    return _checksum(tuple((path, path.stat().st_size, path.stat().st_mtime_ns) for path in paths))


def _is_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _has_vocabulary(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)


def _is_text_model(folder: Path) -> bool:
    """Without its tokenizer's settings, a model that knows capitals would be given lower case."""
    return _is_model(folder) and _has_vocabulary(folder) and (folder / "tokenizer_config.json").is_file()


def _is_picture_model(folder: Path) -> bool:
    return _is_model(folder) and (folder / "preprocessor_config.json").is_file()


@cache
def _snapshot(name: str, revision: str | None, is_whole: Callable[[Path], bool] = _is_model) -> Path:
    """The network is asked only for what is not here yet.

    Other programs share the hub's cache and may have left part of a model there, which the hub's client does not see.
    """
    from huggingface_hub import snapshot_download

    def fetch(offline: bool) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(_FILES), local_files_only=offline))

    try:
        folder = fetch(offline=True)
        if is_whole(folder):
            return folder
    except (OSError, ValueError):
        logger.info("Downloading %s from the Hugging Face hub. This happens once.", name)
    try:
        return fetch(offline=False)
    except Exception as error:  # A broken download raises the errors of whichever HTTP library the hub's client uses.
        raise HedonaError(
            f"'{name}' is not a folder, and the Hugging Face hub did not give it ({repr(error)[:200]})."
            " Check the name and the connection, or name a folder that holds the model."
        ) from error


@dataclass(frozen=True)
class Weights:
    """A hub name with its commit, or a folder with the checksum of its files."""

    name: str
    revision: str

    @classmethod
    def pin(cls, source: str | Path) -> Self:
        """From a folder, `owner/model` or `owner/model@revision`."""
        require_extra("deep", "A pretrained encoder", "torch", "transformers")
        name, _, revision = str(source).partition("@")
        is_local = Path(source).is_dir()
        folder = Path(source).resolve() if is_local else _snapshot(name, revision or None)
        if not _is_model(folder):
            raise HedonaError(f"{source} lacks config.json or .safetensors weights. Pickled weights are not read.")
        return cls(str(folder), _revision_of(folder)) if is_local else cls(name, folder.name)

    def folder(self) -> Path:
        """Where exactly these weights are, downloading them if need be."""
        return self._folder(_is_model)

    def picture_folder(self) -> Path:
        """The folder, with the model's own preparation of pixels if it publishes one."""
        return self._folder(_is_picture_model)

    def text_folder(self) -> Path:
        """The folder, with the tokenizer. Without its files, Transformers makes one that knows no word."""
        folder = self._folder(_is_text_model)
        if not _has_vocabulary(folder):
            raise HedonaError(
                f"{self.name} lacks its tokenizer (such as tokenizer.json or vocab.txt), so it cannot read text."
                " Add the tokenizer's files to its folder, or connect so that they can be downloaded."
            )
        return folder

    def _folder(self, is_whole: Callable[[Path], bool]) -> Path:
        require_extra("deep", "A pretrained encoder", "torch", "transformers")
        if not self.revision.startswith(_BY_CONTENT):
            return _snapshot(self.name, self.revision, is_whole)
        if _revision_of(Path(self.name)) != self.revision:
            raise HedonaError(
                f"The encoder in {self.name} has moved or changed since the model was fitted."
                " Name its new folder with the option that named it then, or fit again."
            )
        return Path(self.name)

    def found_at(self, source: str | None) -> Self:
        """The same weights where the user says that they are now. Other weights are refused."""
        if source is None or source == self.name:
            return self
        if (found := self.pin(source)).revision != self.revision:
            raise HedonaError(f"The model was fitted with {self}, and {source} differs. Leave it out, or fit again.")
        return found

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"
