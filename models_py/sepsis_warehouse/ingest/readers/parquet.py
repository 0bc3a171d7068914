"""Parquet files as batches, and typed values as the type or the text that a column needs."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.readers.columns import Column, append_row_numbers
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile

BATCH_ROWS = 500_000


@contextmanager
def open_parquet(file: RawFile) -> Iterator[pq.ParquetFile]:
    with file.open() as stream:
        try:
            yield pq.ParquetFile(stream, pre_buffer=False, page_checksum_verification=True)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise SepsisError(f"{file.path} cannot be read as Parquet: {error}") from error


def read_parquet(
    file: RawFile, indices: Sequence[int], advance: ProgressCallback | None
) -> Generator[pa.Table]:
    """Batches of ROW_NUMBER and the columns at `indices`, named by index."""
    with open_parquet(file) as parquet:
        names, row_count = {str(index): parquet.schema_arrow.names[index] for index in indices}, 0
        for batch in parquet.iter_batches(BATCH_ROWS, columns=list(names.values()), use_threads=False):
            row_count += len(batch)
            yield append_row_numbers(
                pa.table({index: batch[name] for index, name in names.items()}), row_count
            )
            if advance:
                advance(file.size * len(batch) / parquet.metadata.num_rows)


def convert_typed_values(values: pa.ChunkedArray, column: Column) -> pa.ChunkedArray:
    """Numbers and timestamps for a column of that type, and otherwise text."""
    if column.data_type == "double" and values.type == pa.float64() and pc.all(pc.is_finite(values)).as_py():
        return values
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_decimal(values.type) and values.type.scale > 0:
        return _mark_decimal_point(pc.replace_substring_regex(values.cast(pa.string()), r"\.0+$", ""))
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
        if values.type != pa.float64():
            # Widening would turn a creatinine of 1.9 into 1.899999976.
            values = values.cast(pa.string()).cast(pa.float64())
    is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    if column.data_type == "timestamp" and pa.types.is_timestamp(values.type):
        return pc.local_timestamp(values).cast(column.type, safe=False)
    if column.data_type in ("double", "bigint", "integer") and (is_number or values.type == pa.bool_()):
        # As text, a value that does not fit is reported with its row.
        with suppress(pa.ArrowInvalid):
            if not pc.any(pc.is_inf(typed := values.cast(column.type))).as_py():
                return typed
    if not pa.types.is_floating(values.type):
        return values.cast(pa.string())
    # Arrow would write a long id as 1.2e+11.
    is_whole = pc.and_(pc.equal(values, pc.trunc(values)), pc.less(pc.abs(values), 2.0**53))
    whole_numbers = pc.if_else(is_whole, values, None).cast(pa.int64())
    return pc.coalesce(whole_numbers.cast(pa.string()), _mark_decimal_point(values.cast(pa.string())))


def _mark_decimal_point(numbers: pa.ChunkedArray) -> pa.ChunkedArray:
    """With a trailing zero, the point in 1.234 cannot be parsed as a thousands separator."""
    return pc.replace_substring_regex(numbers, r"\.\d{3}$", r"\00")
