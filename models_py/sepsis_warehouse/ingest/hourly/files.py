"""Selects the files that hold hourly records. Every other file, and every absent column, is reported."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.columns import (
    COLUMNS,
    PREDICTION_COLUMNS,
    REQUIRED_COLUMNS,
    SCORER_COLUMNS,
    compare_header,
    is_records_header,
)
from sepsis_warehouse.ingest.readers.columns import Column
from sepsis_warehouse.ingest.readers.files import SYNTHETIC_MARKER, RawFile, find_files, open_zip
from sepsis_warehouse.ingest.readers.tables import DATA_SUFFIX, read_header

# Excel saves its tab-separated formats as .txt and .tab.
READABLE_SUFFIX = re.compile(r"\.((psv|csv|tsv|txt|tab)(\.gz)?|parquet)$", re.IGNORECASE)
UNSUPPORTED_COMPRESSION = re.compile(r"\.(psv|csv|tsv)\.(bz2|xz|zst|7z)$", re.IGNORECASE)
MAX_NAMES_IN_NOTE = 20

HeaderResult = tuple[str, ...] | SepsisError


def is_prediction_file(file: RawFile) -> bool:
    columns = [Column(name, "varchar") for name in (*SCORER_COLUMNS, *PREDICTION_COLUMNS)]
    return _try_read_header(file, columns) in (tuple(SCORER_COLUMNS), tuple(PREDICTION_COLUMNS))


def _try_read_header(file: RawFile, columns: Sequence[Column] = COLUMNS) -> HeaderResult:
    try:
        return read_header(file, columns)
    except SepsisError as error:
        return error


class HourlyFiles:
    """Opening 40,000 files twice is slow, so most are accepted or excluded only as they are read."""

    def __init__(self, path: Path, files: list[RawFile], is_synthetic: bool = False) -> None:
        self.path, self.files, self.is_synthetic = path, files, is_synthetic
        # The reason, by path.
        self.excluded: dict[str, str] = {}
        self._prediction_paths: set[str] = set()
        # How many files lack each column, and the columns that those files have instead.
        self._absent_counts: Counter[str] = Counter()
        self._unread_columns: dict[str, None] = {}
        if paths := self._find_shared_names():
            self.files = [
                file
                for file in files
                if file.path not in paths or self._accept_file(file, _try_read_header(file))
            ]
            paths = self._find_shared_names()
        self._relative_names = {path: self._get_relative_path(path) for path in paths}

    def _find_shared_names(self) -> set[str]:
        counts = Counter(file.name.lower() for file in self.files)
        return {file.path for file in self.files if counts[file.name.lower()] > 1}

    def _get_relative_path(self, path: str) -> str:
        parts = path.removeprefix(str(self.path)).replace(os.sep, "/").split("/")
        # The name of a zip's member must not place predictions outside their directory.
        return "/".join(part.replace(":", "_") for part in parts if part not in ("", ".", "..")) or path

    def create_file_table(self) -> pa.Table:
        """The `files` of stay_summaries.sql. `file_name` is a relative path if files share a name."""
        columns = {
            "path": (file.path for file in self.files),
            "name": (file.name for file in self.files),
            "stem": (READABLE_SUFFIX.sub("", file.name) for file in self.files),
            "file_name": (self._relative_names.get(file.path, file.name) for file in self.files),
        }
        # A path that is not UTF-8 has surrogates, which Arrow rejects.
        arrays = {
            name: pa.array([text.encode("utf-8", "backslashreplace") for text in texts], pa.string())
            for name, texts in columns.items()
        }
        return pa.table(arrays | {"file_index": range(len(self.files))})

    def accept_header(self, file: RawFile, header: HeaderResult) -> bool:
        """Whether to read a file with this header, or with this error in finding it."""
        if not self._accept_file(file, header):
            return False
        if not self._relative_names.get(file.path, file.name).isprintable():
            raise SepsisError(f"{file.path!r}: the file's name has a non-printable character. Rename it.")
        absent, unread, error = compare_header(header)
        if error:
            raise SepsisError(f"{file.path} {error}")
        if absent:
            self._absent_counts.update(absent)
            self._unread_columns.update(dict.fromkeys(unread))
        return True

    def _accept_file(self, file: RawFile, header: HeaderResult) -> bool:
        if isinstance(header, SepsisError):
            error = header
        elif is_records_header(header):
            return True
        else:
            error = SepsisError(
                f"{file.path} lacks the challenge's columns, such as {', '.join(REQUIRED_COLUMNS)}."
            )
        if file.path == str(self.path):
            raise error
        if is_prediction_file(file):
            self._prediction_paths.add(file.path)
            return False
        reason = str(error).removeprefix(file.path).strip(" .,:").partition(":")[0]
        # Only a readable file is known to hold no records.
        is_readable = reason.startswith(("lacks", "has no header", "is empty"))
        if (
            not is_readable
            or self._suffix_pattern.search(file.name)
            or _mask_digits(file.name) in self._name_masks
        ):
            raise error
        self.excluded[file.path] = reason
        return False

    @cached_property
    def _suffix_pattern(self) -> re.Pattern[str]:
        """Matches the names of records. Beside .psv files, a .csv file may be a manifest."""
        psv = re.compile(r"\.psv", re.IGNORECASE)
        return psv if any(psv.search(file.name) for file in self.files) else DATA_SUFFIX

    @cached_property
    def _name_masks(self) -> set[str]:
        """The names of numbered records, with # for the number."""
        masks = {_mask_digits(file.name) for file in self.files if self._suffix_pattern.search(file.name)}
        return {"p#", *(mask for mask in masks if "#" in mask)}

    def exclude_files(self, others: list[RawFile]) -> None:
        """Exclude files of other types, but reject one that seems to hold records and is no file's copy."""
        base_names = {_get_base_name(file.name) for file in self.files} if others else set()

        def has_unread_records(file: RawFile) -> bool:
            if file.has_suffix(".zip") and file.member is None:
                with suppress(SepsisError), open_zip(Path(file.path)) as members:
                    return any(map(has_unread_records, members))
            if _get_base_name(file.name) in base_names:
                return False
            if _mask_digits(file.name) in self._name_masks or UNSUPPORTED_COMPRESSION.search(file.name):
                return True
            if file.has_suffix(".xlsx", ".ods") and file.member is None:
                with suppress(SepsisError), open_zip(Path(file.path)) as members:
                    return any(b">iculos<" in member.read().lower() for member in members)
            return isinstance(header := _try_read_header(file), tuple) and is_records_header(header)

        for file in others:
            reason = "is not a .psv, .csv, .tsv, .txt or .parquet file"
            if file.has_suffix(".zip"):
                reason = "is a zip among other files"
            if self.files and has_unread_records(file):
                raise SepsisError(
                    f"{file.path} may hold hourly records, but {reason}. "
                    f"Extract it or save it as CSV, or move it out of {self.path}."
                )
            self.excluded[file.path] = reason

    def check_row_presence(self, indices_with_rows: Collection[int]) -> None:
        skipped_paths = self.excluded.keys() | self._prediction_paths
        for index, file in enumerate(self.files):
            if index not in indices_with_rows and file.path not in skipped_paths:
                raise SepsisError(f"{file.path} has a header but no rows.")
        if not indices_with_rows:
            message = f"{self.path} holds no challenge files (.psv, .csv, .tsv or .parquet)."
            raise SepsisError("\n".join([message, *self.format_notes(0)]))

    def format_notes(self, file_count: int) -> Iterator[str]:
        for path, reason in list(self.excluded.items())[:MAX_NAMES_IN_NOTE]:
            yield f"Excluded {self._get_relative_path(path)!r}, which {reason}."
        if len(self.excluded) > MAX_NAMES_IN_NOTE:
            yield f"Excluded {len(self.excluded) - MAX_NAMES_IN_NOTE:,} more files."
        if paths := self._prediction_paths:
            example = self._get_relative_path(min(paths))
            yield f"Excluded earlier predictions: {len(paths):,} in all, such as {example!r}."
        if self._absent_counts:
            columns = ", ".join(
                name if count == file_count else f"{name} (in {count:,} of {file_count:,} files)"
                for name, count in self._absent_counts.items()
            )
            yield f"These columns are absent, and count as unmeasured: {columns}."
        if names := list(self._unread_columns)[:MAX_NAMES_IN_NOTE]:
            yield f"These are not read: {', '.join(map(repr, names))}."


@contextmanager
def find_hourly_files(path: Path) -> Iterator[HourlyFiles]:
    """The files at `path` that may hold records, which can be read until the context exits."""
    with ExitStack() as stack:
        files = stack.enter_context(find_files(path))
        # Beside other data, a zip is usually what that data was extracted from.
        if path.is_dir() and not any(DATA_SUFFIX.search(file.name) for file in files):
            files = [
                member
                for file in files
                for member in (
                    stack.enter_context(open_zip(Path(file.path))) if file.has_suffix(".zip") else [file]
                )
            ]
        directory = path.absolute() if path.is_dir() else path.absolute().parent
        root = directory.parent if directory.name.startswith("training_set") else directory
        readable, others, is_synthetic = [], [], (root / SYNTHETIC_MARKER).is_file()
        for file in files:
            if file.name == SYNTHETIC_MARKER:
                is_synthetic = True
            elif READABLE_SUFFIX.search(file.name) or file.path == str(path):
                readable.append(file)
            else:
                others.append(file)
        selection = HourlyFiles(path, readable, is_synthetic)
        selection.exclude_files(others)
        yield selection


def _get_base_name(name: str) -> str:
    return name.lower().partition(".")[0]


def _mask_digits(name: str) -> str:
    return re.sub(r"\d+", "#", _get_base_name(name))
