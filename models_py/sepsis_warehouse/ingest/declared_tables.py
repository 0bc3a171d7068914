"""The raw tables that the dbt project declares. A release's _sources.yml says what is read from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml

from sepsis_warehouse.common import resources
from sepsis_warehouse.ingest.readers.columns import Column, ItemFilter, build_schema


@dataclass(frozen=True)
class DeclaredTable:
    """docs/architecture.md describes the keys of `meta` that these come from."""

    name: str
    relation: str
    # The columns that are read from files.
    columns: tuple[Column, ...]
    # Those and the derived columns, with the types that they are stored as.
    stored_columns: tuple[Column, ...]
    is_optional: bool
    is_stays: bool
    keep: ItemFilter | None
    unique_key: str | None
    # The arguments of each sql/check_KEY.sql that applies.
    checks: Mapping[str, Sequence[str]]
    needs_rows_if: str | None
    error_queries: tuple[str, ...]

    @property
    def schema(self) -> pa.Schema:
        return build_schema(self.stored_columns)


def read_source_file(path: Path) -> dict[str, Any]:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["sources"][0]


def read_declared_tables(release: str, dictionary: Mapping[str, pa.Table]) -> list[DeclaredTable]:
    source = read_source_file(resources.MODELS_DIR / "staging" / release / "_sources.yml")
    items = [row for row in dictionary["items"].to_pylist() if row["release"] == release]
    return [_parse_table(source["schema"], table, items) for table in source["tables"]]


def _get_meta(node: dict[str, Any]) -> dict[str, Any]:
    return node.get("config", {}).get("meta", {})


def _parse_table(schema: str, table: dict[str, Any], items: list[dict[str, str]]) -> DeclaredTable:
    meta, name = _get_meta(table), table["name"]
    item_columns = meta.get("item_column", [])
    item_columns = [item_columns] if isinstance(item_columns, str) else item_columns
    item_ids = tuple(sorted({row["item_id"] for row in items if name in row["source_table"].split()}))

    def parse_column(node: dict[str, Any]) -> Column:
        options = _get_meta(node)
        data_type = options.get("read_as", node["data_type"])
        is_item_id = node["name"] in item_columns and data_type != "varchar"
        return Column(
            node["name"],
            data_type,
            is_optional=options.get("optional", False),
            is_key=is_item_id or node["name"] == meta.get("unique_key") or options.get("required", False),
            words={word: value for value, words in options.get("words", {}).items() for word in words},
            has_limits=data_type == "leading_number",
            aliases=tuple(options.get("aliases", ())),
            similar_name_pattern=options.get("look_alike"),
            is_na_text=options.get("na_is_text", False),
        )

    checks: dict[str, list[str]] = {key: [meta[key]] for key in ("sex_column", "unique_key") if key in meta}
    if meta.get("needs_rows", meta.get("is_stays")):
        checks["needs_rows"] = [" of any item in dictionary/items.csv" if item_columns else ""]
    if "stay_span" in meta:
        checks["stay_span"] = meta["stay_span"]
    nodes = sorted(table["columns"], key=lambda node: "derived" in _get_meta(node))
    return DeclaredTable(
        name=name,
        relation=f"{schema}.{name}",
        columns=tuple(parse_column(node) for node in nodes if "derived" not in _get_meta(node)),
        stored_columns=tuple(Column(node["name"], node["data_type"]) for node in nodes),
        is_optional=meta.get("optional", False),
        is_stays=meta.get("is_stays", False),
        keep=ItemFilter(tuple(item_columns), item_ids) if item_columns else None,
        unique_key=meta.get("unique_key"),
        checks=checks,
        needs_rows_if=meta.get("needs_rows_if"),
        error_queries=tuple(meta.get("refuse", ())),
    )
