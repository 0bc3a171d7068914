"""Reads one file of an extract, and computes the columns that _sources.yml declares as `derived`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.declared_tables import DeclaredTable
from sepsis_warehouse.ingest.extract.code_map import CodeMap
from sepsis_warehouse.ingest.raw_tables import Batches
from sepsis_warehouse.ingest.readers.cell_types import CellParser
from sepsis_warehouse.ingest.readers.columns import ROW_NUMBER
from sepsis_warehouse.ingest.readers.files import ProgressCallback, RawFile
from sepsis_warehouse.ingest.readers.tables import Scope, create_parser, read_text


@dataclass
class ExtractReader:
    codes: CodeMap
    # By whether it has an offset, the first time of day: its parser, row number, column and text.
    _time_examples: dict[bool, tuple[CellParser, int, str]] = field(default_factory=dict)

    def read_file(
        self, file: RawFile, table: DeclaredTable, scopes: Sequence[Scope], advance: ProgressCallback
    ) -> Batches:
        parser, schema = create_parser(file, table.columns, scopes), table.schema
        for row_count, text in read_text(file, table.columns, advance=advance):
            is_events = "code" in text.column_names
            rows = parser.parse_batch(self._drop_unmapped_values(text) if is_events else text, table.columns)
            self._check_offsets(text, rows, parser)
            arrays = dict(zip(rows.column_names, rows.columns, strict=True))
            for kind in {"drug", "route", "specimen"} & arrays.keys():
                arrays[kind] = self.codes.rename_texts(kind, rows[kind])
            if "rate" in arrays:
                arrays["rate_text"] = text["rate"].cast(pa.string())
            if is_events:
                arrays |= self._derive_event_columns(text, rows)
            yield row_count, pa.Table.from_arrays([arrays[name] for name in schema.names], schema=schema)

    def _drop_unmapped_values(self, text: pa.Table) -> pa.Table:
        """A value that nothing reads must not stop the build, nor determine the decimal mark."""
        is_mapped = self.codes.map_codes("event", text["code"].cast(pa.string())).is_valid()
        values = pc.if_else(is_mapped, text["value"].cast(pa.string()), None).combine_chunks()
        return text.set_column(text.column_names.index("value"), "value", values.dictionary_encode())

    def _derive_event_columns(self, text: pa.Table, rows: pa.Table) -> dict[str, pa.ChunkedArray]:
        known_units, is_unknown_unit = self.codes.resolve_units(rows["code"], rows["unit"])
        unit_suffixes = pc.binary_join_element_wise("[", rows["unit"], "]", "")
        return {
            "value": self.codes.rename_texts("text", text["value"].cast(pa.string())),
            "number": rows["value"],
            "value_suffix": pc.if_else(
                pc.and_(is_unknown_unit, rows["value"].is_valid()), unit_suffixes, rows["value_suffix"]
            ),
            "variable": self.codes.map_codes("event", rows["code"]),
            "known_unit": known_units,
        }

    def _check_offsets(self, text: pa.Table, rows: pa.Table, parser: CellParser) -> None:
        """Either every time of day in the extract has an offset, or none has. Placeholders are exempt."""
        for name in (name for name in text.column_names if f"{name}_is_timed" in rows.column_names):
            years = pc.year(rows[name])
            is_time_of_day = pc.and_(
                rows[f"{name}_is_timed"], pc.and_(pc.greater(years, 1900), pc.less(years, 3000))
            )
            for has_offset in {True, False} - self._time_examples.keys():
                is_example = pc.and_(
                    is_time_of_day, pc.equal(rows[f"{name}_offset_minutes"].is_valid(), has_offset)
                )
                if (index := pc.index(is_example, True).as_py()) >= 0:
                    cell = f"{name} {text[name][index].as_py()!r}"
                    self._time_examples[has_offset] = (parser, rows[ROW_NUMBER][index].as_py(), cell)
        if len(self._time_examples) == 2:
            with_offset, without_offset = (
                f"{file_parser.format_location(row_number)} has the {cell}"
                for file_parser, row_number, cell in (self._time_examples[True], self._time_examples[False])
            )
            raise SepsisError(
                f"The times mix zones: {with_offset}, with an offset, and {without_offset}, without. "
                "Give every time its offset, or none."
            )
