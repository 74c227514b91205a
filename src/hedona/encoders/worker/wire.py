"""Messages between the caller and the worker: JSON and arrays, never a pickle."""

import json
import struct
from collections.abc import Mapping
from typing import IO, Any

from hedona.core.arrays import Array

_LENGTHS = struct.Struct("<QQ")


def send(stream: IO[bytes], header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    from safetensors.numpy import save

    text, body = json.dumps(header).encode(), save(dict(arrays))
    stream.writelines([_LENGTHS.pack(len(text), len(body)), text, body])
    stream.flush()


def _read(stream: IO[bytes], length: int) -> bytes:
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data


def receive(stream: IO[bytes]) -> tuple[dict[str, Any], dict[str, Array]]:
    """Raises `EOFError` when the other side has gone."""
    from safetensors.numpy import load

    text_length, body_length = _LENGTHS.unpack(_read(stream, _LENGTHS.size))
    return json.loads(_read(stream, text_length)), load(_read(stream, body_length))
