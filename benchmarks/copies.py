"""Many copies of an open demo, as .csv.gz files like those of the full release."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from sepsis_warehouse.common import progress
from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import read_dictionary

# Copy k adds k times this to every id that links rows. No two stays of a demo differ by a multiple of it.
ID_SHIFT = {"mimic3": 10**6, "mimic4": 10**6, "eicu": 10**7}
NUMBERED_IDS = {
    *("subject_id", "hadm_id", "icustay_id", "stay_id", "pharmacy_id", "specimen_id", "micro_specimen_id"),
    *("orderid", "linkorderid", "patientunitstayid", "patienthealthsystemstayid"),
}
TEXT_IDS = {"uniquepid"}
# The releases are packed at gzip's usual level, which would take most of an hour at their full size.
MAX_COPIES_AT_DEFAULT_COMPRESSION = 100


def list_input_files(release: str, directory: Path) -> list[Path]:
    """The files of a directory that a build reads."""
    names = {table.name.lower() for table in read_declared_tables(release, read_dictionary())}
    return [path for path in sorted(directory.rglob("*.csv*")) if path.name.split(".")[0].lower() in names]


def write_copies(release: str, demo: Path, copies: int, out: Path) -> None:
    files = list_input_files(release, demo)
    pack = (
        partial(gzip.compress, compresslevel=6)
        if copies <= MAX_COPIES_AT_DEFAULT_COMPRESSION
        else igzip.compress
    )
    out.mkdir(parents=True)
    with progress.step(
        f"Copying {demo.name}", copies * sum(path.stat().st_size for path in files)
    ) as advance:
        for path in files:
            table = duckdb.read_csv(path, all_varchar=True, quotechar='"', escapechar='"').to_arrow_table()
            cells = {name.lower(): _quote_cells(table[name]) for name in table.column_names}
            count = copies if cells.keys() & NUMBERED_IDS else 1
            packed = partial(
                lambda cells, copy: pack(_serialize_rows(cells, copy * ID_SHIFT[release])), cells
            )
            with (
                (out / f"{path.stem}.csv.gz").open("wb") as file,
                ThreadPoolExecutor(os.process_cpu_count()) as pool,
            ):
                file.write(pack(",".join(table.column_names).encode() + b"\n"))
                for member in pool.map(packed, range(count), buffersize=os.process_cpu_count()):
                    file.write(member)
                    advance(path.stat().st_size * copies / count)


def _quote_cells(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[,"\r\n]'), quoted, texts)


def _serialize_rows(cells: dict[str, pa.ChunkedArray], shift: int) -> pa.Buffer:
    def shifted(name: str, texts: pa.ChunkedArray) -> pa.ChunkedArray:
        if name in NUMBERED_IDS:
            return pc.add(texts.cast(pa.int64()), shift).cast(pa.string())
        return pc.binary_join_element_wise(texts, str(shift), "+") if name in TEXT_IDS else texts

    columns = [shifted(name, texts) for name, texts in cells.items()]
    rows = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
    lines = pc.binary_join_element_wise(rows, "\n", "").combine_chunks()
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]
