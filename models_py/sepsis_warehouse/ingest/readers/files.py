"""Finds data files in directories and zip archives, and streams their bytes."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any, NoReturn

from isal import igzip, isal_zlib

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers.encodings import is_wide_encoding, transcode_to_utf8

# The whole challenge compresses about 8 to 1, and MIMIC's chart table about 10 to 1.
MAX_COMPRESSION_RATIO = 200
RATIO_EXEMPT_BYTES = 64 * 2**20
MAX_FILE_COUNT = 5_000_000
# `sepsis download` keeps this file in a directory until the download is complete.
INCOMPLETE_MARKER = "DOWNLOAD-INCOMPLETE.txt"
SYNTHETIC_MARKER = "SYNTHETIC.txt"
# isal's stubs declare its error as an instance.
_CORRUPTION_ERRORS: tuple[Any, ...] = (
    EOFError,
    UnicodeDecodeError,
    igzip.BadGzipFile,
    isal_zlib.error,
    zlib.error,
    zipfile.BadZipFile,
)

ProgressCallback = Callable[[float], None]


@dataclass(frozen=True, slots=True)
class RawFile:
    """A file on disk, in a zip archive or in memory. Messages name it by `path`."""

    path: str
    name: str
    size: int = 0
    # Changes whenever the content may have.
    stamp: tuple[int, ...] = ()
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None
    # The keys and values of the Hive partition that the file is in.
    partition: tuple[tuple[str, str | None], ...] = ()
    content: bytes | None = None

    def has_suffix(self, *suffixes: str) -> bool:
        return self.path.lower().endswith(suffixes)

    def open(self) -> IO[bytes]:
        if self.content is not None:
            return io.BytesIO(self.content)
        if self.member is None:
            return Path(self.path).open("rb")
        try:
            return self.member[0].open(self.member[1])
        except (RuntimeError, ValueError, OSError, zipfile.BadZipFile) as error:
            raise SepsisError(f"{self.path} cannot be extracted: {error}") from error

    def read(self) -> bytes:
        """The bytes as they are stored."""
        if self.member is None and self.content is None:
            # A Path and a buffer for each of 40,000 files are slow.
            with io.FileIO(self.path) as file:
                return file.readall()
        with self._report_corruption(), self.open() as stream:
            return stream.read()

    def read_all_chunks(self) -> bytes:
        if self.has_suffix(".gz") or is_wide_encoding(content := self.read()):
            return b"".join(self.read_chunks(2**16))
        return content

    def read_chunks(self, size: int, advance: ProgressCallback | None = None) -> Iterator[bytes]:
        """The text, decompressed and never in a wide encoding. `advance` is given the stored bytes read."""
        with self._report_corruption():
            chunks = self._decompress_chunks(size, advance)
            start = next(chunks, b"")
            yield from transcode_to_utf8(start, chunks) if is_wide_encoding(start) else chain([start], chunks)

    @contextmanager
    def _report_corruption(self) -> Iterator[None]:
        try:
            yield
        except _CORRUPTION_ERRORS as error:
            raise SepsisError(f"{self.path} is truncated or corrupt ({error}). Download it again.") from error

    def _decompress_chunks(self, size: int, advance: ProgressCallback | None) -> Iterator[bytes]:
        with self.open() as stored:
            stream = igzip.open(stored) if self.has_suffix(".gz") else stored
            byte_count = position = 0
            while chunk := stream.read(size):
                byte_count, previous, position = byte_count + len(chunk), position, stored.tell()
                if advance:
                    advance(position - previous)
                _check_compression_ratio(self.path, position, byte_count)
                yield chunk


def _check_compression_ratio(path: str | Path, compressed_bytes: int, decompressed_bytes: int) -> None:
    if decompressed_bytes > max(RATIO_EXEMPT_BYTES, compressed_bytes * MAX_COMPRESSION_RATIO):
        raise SepsisError(f"{path} decompresses to more than {MAX_COMPRESSION_RATIO} times its size.")


def create_disk_file(path: str) -> RawFile:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of 40,000 files is slow)
    except FileNotFoundError:
        # A broken link is reported only if it has to be read.
        status = os.lstat(path)
    stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return RawFile(path, path.rpartition(os.sep)[2], status.st_size, stamp)


def is_hidden_file(name: str) -> bool:
    """Whether this is metadata of macOS, an editor or a spreadsheet."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def walk_files(directory: Path) -> Iterator[str]:
    """Every file below `directory`, in a fixed order. Links are followed, to each directory once."""

    def raise_read_error(error: OSError) -> NoReturn:
        raise SepsisError(f"{error.filename} cannot be read: {error.strerror}.")

    def check_download(path: Path) -> None:
        if (path / INCOMPLETE_MARKER).exists():
            raise SepsisError(f"The download into {path} did not finish. Run `sepsis download` again.")

    check_download(directory.absolute().parent)
    visited, file_count = set(), 0
    for parent, children, names in os.walk(directory, onerror=raise_read_error, followlinks=True):
        if (real_path := os.path.realpath(parent)) in visited:
            children.clear()
            continue
        visited.add(real_path)
        check_download(Path(parent))
        children[:] = sorted(name for name in children if not is_hidden_file(name))
        if (file_count := file_count + len(names)) > MAX_FILE_COUNT:
            raise SepsisError(
                f"{directory} has over {MAX_FILE_COUNT:,} files. Give the data's own directory."
            )
        yield from (parent + os.sep + name for name in sorted(names) if not is_hidden_file(name))


@contextmanager
def open_zip(path: Path) -> Iterator[list[RawFile]]:
    """The members of a zip archive, which can be read until the context exits."""
    try:
        archive = zipfile.ZipFile(path)
    except (NotImplementedError, ValueError, zipfile.BadZipFile) as error:
        raise SepsisError(f"{path} is truncated or not a zip ({error}). Download it again.") from error
    with archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        # A member never yields more than the size that it declares.
        _check_compression_ratio(path, path.stat().st_size, sum(entry.file_size for entry in entries))
        yield [
            RawFile(
                f"{path}/{entry.filename}",
                parts[-1],
                entry.file_size,
                (entry.file_size, entry.CRC),
                (archive, entry),
            )
            for entry in entries
            for parts in [entry.filename.split("/")]
            if not entry.is_dir()
            and not any(is_hidden_file(part) for part in parts if part not in (".", ".."))
        ]


@contextmanager
def find_files(path: Path) -> Iterator[list[RawFile]]:
    """The files of a directory or a zip archive, or the one file at `path`."""
    if not path.exists():
        raise SepsisError(f"{path} does not exist.")
    if path.suffix.lower() == ".zip" and not path.is_dir():
        with open_zip(path) as members:
            yield members
    else:
        yield list(map(create_disk_file, walk_files(path) if path.is_dir() else [str(path)]))
