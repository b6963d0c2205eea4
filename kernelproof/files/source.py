"""An input file: its bytes, unpacked, the lines that they spell, and which of those go unused."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import webencodings

from kernelproof.errors import InputError, warn
from kernelproof.formula.caching import cached_property

MAX_BYTES = 2**30
_MAX_LINE = 2**26
_CHUNK = 2**20
_OPENING_LINES = 1000
_RUNS_SHOWN = 20
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh[1-9]1AY&SY": bz2, b"\xfd7zXZ": lzma}

Location = str | os.PathLike[str]


class Reading(NamedTuple):
    """What the user says of a file. `part` is a sheet, variable or column, and `decimal` a mark."""

    has_header: bool | None = None
    part: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    has_labels: bool | None = None


class Source:
    """Read once and in order, so that a pipe will do. `head` shows the first bytes.

    `skipped` has the reason for each line that is not used. `held` counts the bytes read, and a
    reader that lets go of them may set it back.
    """

    def __init__(self, name: str, file: Any, reading: Reading) -> None:
        self.name, self._file, self.reading = name, file, reading
        self.skipped: dict[int, str] = {}
        self.held = 0
        self.head = self._read()

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], iter(self._read, b""))

    @cached_property
    def opening(self) -> list[str]:
        """The first lines, by which a format is recognised."""
        self._rest = self._decoded()
        return list(islice(self._rest, _OPENING_LINES))

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(chain(self.opening, self._rest), 1)

    def warn(self, message: str) -> None:
        warn(f"{self.name}: {message}")

    def _read(self) -> bytes:
        try:
            chunk: bytes = self._file.read(_CHUNK)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"the file is damaged or cut short ({error})") from None
        self.held += len(chunk)
        require_few_bytes(self.held)
        return chunk

    def _decoded(self) -> Iterator[str]:
        newlines, count, last = io.IncrementalNewlineDecoder(None, translate=True), 0, ""
        name = self.reading.encoding or "utf-8"
        try:
            "".encode(name)  # refuses a codec that is not for text
            encoding = webencodings.Encoding(name, codecs.lookup(name))
            for text in webencodings.iter_decode(self.chunks(), encoding, errors="strict")[0]:
                if "\0" in text or len(last) > _MAX_LINE:
                    cause = "NUL characters" if "\0" in text else "a line beyond the limit"
                    raise InputError(f"it has {cause}: not a text file, or in another --encoding")
                *lines, last = (last + newlines.decode(text)).split("\n")
                count += len(lines)
                yield from lines
        except LookupError:
            raise InputError(f"--encoding {name} is not a known encoding") from None
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            line = 1 + count + before.count(b"\n")
            raise InputError(
                f"line {line}: the text is not {name}; save it as UTF-8, or give its "
                "--encoding, such as cp1252 (Western Windows), cp932 (Japanese) or gbk (Chinese)"
            ) from None
        last += newlines.decode("", final=True)
        yield from [last.removesuffix("\n")] if (last := last.removesuffix("\x1a")) else ()


@contextmanager
def opened(path: Location, reading: Reading | None = None) -> Iterator[Source]:
    """Errors get the file's name, and at the end a warning lists the skipped lines."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
            found = [unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, file.peek())]
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        try:
            file = found[0].open(file) if found else file
            yield (source := Source(str(path), file, reading or Reading()))
        except InputError as error:
            raise InputError(f"{path}{',' if str(error)[:5] == 'line ' else ':'} {error}") from None
    if groups := [group for group in by_reason(source.skipped) if group["reason"] != "blank"]:
        listed = (f"{describe_lines(group['lines'])} ({group['reason']})" for group in groups)
        source.warn(f"skipped {'; '.join(listed)}")


def read_bytes(path: Location) -> bytes:
    with opened(path) as source:
        return b"".join(source.chunks())


def require_few_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"its content is larger than the limit of {MAX_BYTES // 2**20:,} MiB")


def by_reason(skipped: Mapping[int, str]) -> list[dict[str, Any]]:
    """The skipped lines, as `--json` lists them."""
    lines = sorted(skipped)
    reasons = dict.fromkeys(map(skipped.get, lines))
    return [{"reason": r, "lines": [n for n in lines if skipped[n] == r]} for r in reasons]


def describe_lines(lines: Iterable[int]) -> str:
    """
    >>> describe_lines([3, 5, 6, 7])
    'lines 3, 5-7'
    """
    runs = [[n for _, n in run] for _, run in groupby(enumerate(lines), lambda p: p[1] - p[0])]
    shown = [str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs[:_RUNS_SHOWN]]
    rest = sum(map(len, runs[_RUNS_SHOWN:]))
    plural = "s" * (len(runs) > 1 or len(runs[0]) > 1)
    return f"line{plural} {', '.join(shown)}" + (f" and {rest:,} more" if rest else "")
