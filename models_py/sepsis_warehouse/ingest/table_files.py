"""Which files of a directory hold which table. A file that looks like a table's is read or rejected."""

import difflib
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import DeclaredTable
from sepsis_warehouse.ingest.readers.columns import Column, match_header
from sepsis_warehouse.ingest.readers.files import SYNTHETIC_MARKER, RawFile, find_files
from sepsis_warehouse.ingest.readers.tables import DATA_SUFFIX, read_header

UNSUPPORTED_SUFFIX = re.compile(
    r"\.(xls[xmb]?|ods|txt|tab|dat|jsonl?|sas7bdat|xpt|dta|sav|rds|feather|arrow|orc|avro|pq)(\.gz)?$"
    r"|(\.[cpt]sv)?\.(zip|7z|bz2|xz|zst)$|\.parquet\.gz$",
    re.IGNORECASE,
)
# What distinguishes the parts of a table: 2024-03, (2), part-0, 2024Q1 or March 2024.
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = "|".join(f"{month[:3]}({month[3:]})?" for month in _MONTH_NAMES.split())
_PART = rf"([\d ._()-]|(part|chunk|batch|week|q)(?=[ ._-]?\d)|{_MONTHS})+"


def get_stem(name: str) -> str:
    return UNSUPPORTED_SUFFIX.sub("", DATA_SUFFIX.sub("", name)).lower()


def _is_part_name(stem: str, table: str) -> bool:
    prefix, match, suffix = stem.partition(table)
    return bool(match) and all(re.fullmatch(_PART, affix) for affix in (prefix, suffix) if affix)


@lru_cache
def _is_similar_name(stem: str, table: str) -> bool:
    singular = re.escape(table.removesuffix("s"))
    is_misspelt = difflib.get_close_matches(re.sub("[^a-z]", "", stem), [table], cutoff=0.85)
    return bool(is_misspelt or re.search(rf"(?<![a-z]){singular}s?(?![a-z])", stem))


@dataclass(frozen=True)
class TableDirectory:
    """A directory that holds a release at any depth, or the zip that holds it."""

    path: Path
    files: list[RawFile]

    @property
    def is_synthetic(self) -> bool:
        return any(file.name == SYNTHETIC_MARKER for file in self.files)

    def find_file(self, name: str) -> RawFile | None:
        """The file, if any, of a table that cannot have parts."""
        found = [file for file in self.files if DATA_SUFFIX.search(file.name) and get_stem(file.name) == name]
        return next(iter(self._check_parts(name, [("", file) for file in found], is_optional=True)), None)

    def find_parts(self, name: str, is_optional: bool = False) -> list[RawFile]:
        """A table's files: NAME.csv, NAME_2024-03.csv and the like, or all those of a directory NAME."""
        found = []
        for file in self.files:
            if not DATA_SUFFIX.search(file.name):
                continue
            stem, directories = get_stem(file.name), self._get_table_directories(file, name)
            if directories:
                pairs = (unquote(each).partition("=") for each in directories if "=" in each)
                partition = tuple((key, None if "_HIVE_DEFAULT_" in text else text) for key, _, text in pairs)
                found.append(("/".join([*directories, stem]), replace(file, partition=partition)))
            elif _is_part_name(stem, name):
                found.append((stem, file))
        return self._check_parts(name, found, is_optional)

    def _get_table_directories(self, file: RawFile, name: str) -> list[str]:
        """The directory that is named after the table, and the partitions between it and the file."""
        directories = file.path.removeprefix(str(self.path)).replace(os.sep, "/").split("/")[:-1]
        for index in reversed(range(len(directories))):
            if _is_part_name(get_stem(directories[index]), name):
                return directories[index:]
            if "=" not in directories[index] and not re.fullmatch(_PART, directories[index].lower()):
                break
        return []

    def _check_parts(self, name: str, found: list[tuple[str, RawFile]], is_optional: bool) -> list[RawFile]:
        """`found` gives each file a key, which another copy of the same part would share."""
        files: dict[str, RawFile] = {}
        for key, file in found:
            if (other := files.setdefault(key, file)) is not file:
                raise SepsisError(
                    f"The table {name} is in both {other.path} and {file.path}. "
                    "Keep one, or give a directory that holds only one."
                )
        if not files and not is_optional:
            similar = [file.name for file in self.files if _is_similar_name(get_stem(file.name), name)]
            raise SepsisError(
                f"{self.path} has no table {name} ({name}.csv, .csv.gz or .parquet, in either case)."
                + "".join(f" Is it {each}?" for each in similar[:1])
            )
        return list(files.values())

    def find_unread_files(self, read_files: Sequence[RawFile]) -> list[RawFile]:
        """Other files that may hold a table, except copies of `read_files` in an unsupported format."""
        paths, stems = {file.path for file in read_files}, {get_stem(file.name) for file in read_files}
        return [
            file
            for file in self.files
            if file.path not in paths
            and file.name != SYNTHETIC_MARKER
            and (
                DATA_SUFFIX.search(file.name)
                or (UNSUPPORTED_SUFFIX.search(file.name) and get_stem(file.name) not in stems)
            )
        ]

    def check_similar_files(
        self, unread: Sequence[RawFile], table: DeclaredTable, *, is_found: bool, is_extract: bool
    ) -> None:
        """Reject a file that may hold rows of the table. In an extract, a matching header suffices."""
        name = table.name
        for file in unread:
            stem, parent = (
                get_stem(file.name),
                Path(file.path.removeprefix(str(self.path))).parent.name.lower(),
            )
            is_similar = _is_similar_name(stem, name) or _is_similar_name(parent, name)
            if DATA_SUFFIX.search(file.name):
                if (is_similar and not is_found) or (
                    (is_similar or is_extract) and _has_columns(file, table.columns)
                ):
                    raise SepsisError(
                        f"{file.path} looks like the table {name}, but is not named like it. "
                        f"If it holds rows that no other file has, name it like {name}_2.csv. "
                        f"If not, move it out of {self.path}."
                    )
            elif (
                (_is_similar_name(stem, name) and not is_found)
                or any(_is_part_name(stem, form) for form in (name, name.removesuffix("s")))
                or self._get_table_directories(file, name)
            ):
                raise SepsisError(
                    f"{file.path} looks like the table {name}, but its format is not supported. "
                    f"Save it as CSV or Parquet, or move it out of {self.path}."
                )


def _has_columns(file: RawFile, columns: Sequence[Column]) -> bool:
    try:
        match_header(columns, read_header(file, columns), file.path)
    except SepsisError, OSError:
        return False
    return True


def open_directory(path: Path, stack: ExitStack) -> TableDirectory:
    if path.is_file() and path.suffix.lower() != ".zip":
        raise SepsisError(f"{path} is a file. Give the directory that holds the tables.")
    return TableDirectory(path, stack.enter_context(find_files(path)))
