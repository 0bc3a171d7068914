"""Atomic writes: an output file exists completely or not at all."""

import gzip
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from sepsis_warehouse.common.errors import SepsisError


@contextmanager
def write_atomically(out: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `out` if the block succeeds."""
    # Resolved, so that a symbolic link is preserved.
    target = out.resolve()
    with _create_temporary_directory(target.parent, out) as temporary_directory:
        yield temporary_directory / out.name
        (temporary_directory / out.name).replace(target)


@contextmanager
def write_directory_atomically(out: Path, *, within: Path | None = None) -> Iterator[Path]:
    """Yield a temporary directory, whose files are merged into `out` if the block succeeds.

    It is created `within` a directory on the same file system, by default `out` or its parent.
    """
    target = out.resolve()
    parent = within or (target if target.exists() else target.parent)
    with _create_temporary_directory(parent, out) as temporary_directory:
        (files := temporary_directory / "files").mkdir()
        yield files
        _merge_tree(files, target)


def open_output(path: Path) -> BinaryIO:
    """Open `path` for writing, with gzip compression if its suffix is .gz."""
    if path.name.lower().endswith(".gz"):
        return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=6, mtime=0))
    return path.open("wb")


def _merge_tree(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for path in list(source.iterdir()):
            _merge_tree(path, target / path.name)
    else:
        source.replace(target)


@contextmanager
def _create_temporary_directory(parent: Path, out: Path) -> Iterator[Path]:
    try:
        parent.mkdir(parents=True, exist_ok=True)
        # Hidden, so that the readers ignore one that a killed process leaves.
        with tempfile.TemporaryDirectory(dir=parent, prefix=".sepsis-") as directory:
            yield Path(directory)
    except OSError as error:
        raise SepsisError(f"{out} could not be written: {error.strerror or error}.") from error
