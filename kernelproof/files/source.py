"""The bytes of a file, and the text that they spell."""

import codecs
import os
from pathlib import Path

from kernelproof.errors import InputError

MAX_BYTES = 2**30
_CHUNK = 2**24


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """Reads once and in order, so that a pipe will do, and stops on one that never ends."""
    chunks = []
    try:
        size = Path(path).stat().st_size
        with Path(path).open("rb") as file:
            while size <= MAX_BYTES and (chunk := file.read(_CHUNK)):
                chunks.append(chunk)
                size = max(size, sum(map(len, chunks)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20:,} MiB")
    return b"".join(chunks)


def decoded(data: bytes, name: str) -> str:
    """The text, with every line ending in a line feed."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted workbook; save it as xlsx or CSV")
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise InputError(f"{name} is a workbook or an archive; save or unpack it as CSV")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # what Excel writes on Windows
    if "\0" in text:
        raise InputError(f"{name} is not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
