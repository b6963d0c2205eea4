"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from kernelproof.errors import InputError


def require_destinations(
    outputs: Mapping[str, Path | None], inputs: Mapping[str, Path | None]
) -> None:
    """Called first, so that neither long work nor an input is lost to a mistyped path.

    The keys say what each file is for.
    """
    taken = {role: path for role, path in inputs.items() if path}
    for role, path in outputs.items():
        if path is None:
            continue
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            cause = "it is a folder" if os.path.isdir(path) else "its folder does not exist"
            raise InputError(f"cannot write {path}: {cause}")
        for other_role, other in taken.items():
            if _is_same_file(path, other):
                raise InputError(f"{role} would overwrite {other_role} in {path}")
        taken[role] = path


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other) and one.is_file()  # a device may serve twice
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a pipe or a device must not be replaced by a file
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
