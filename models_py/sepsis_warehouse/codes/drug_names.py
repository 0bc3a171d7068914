"""Classifies an extract's drug names with the SQL of the build, without building a warehouse."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

import duckdb
import pandas as pd
import pyarrow as pa

from sepsis_warehouse.ingest.registry import SOURCES
from sepsis_warehouse.warehouse.database import DUCKDB_CONFIG
from sepsis_warehouse.warehouse.dbt_runner import run_dbt

_VASOPRESSOR_QUERY = (
    "select * from {{ select_pattern_matches('infusion', 'select drug from core.medications') }} as matched"
)


def classify_drug_names(
    names: Iterable[str], dictionary: Mapping[str, pa.Table], source: str = "site"
) -> pd.DataFrame:
    """Return the `category` and `generic_name` of each of `names`, indexed by name.

    The categories are antibacterial, non_systemic, vasopressor (inotropes included), other and undecided.
    """
    with duckdb.connect(config=DUCKDB_CONFIG) as connection:
        connection.execute("create schema dictionary; create schema core")
        for table_name, rows in dictionary.items():
            connection.from_arrow(rows).create(f"dictionary.{table_name}")
        connection.execute(
            "create table core.medications as select distinct ? as source, unnest(?::varchar[]) as drug",
            [source, list(names)],
        )
        query = files("sepsis_warehouse.codes").joinpath("drug_categories.sql").read_text(encoding="utf-8")
        return connection.execute(query.format(*_compile_queries())).df().set_index("drug")


@cache
def _compile_queries() -> tuple[str, str]:
    def compile_selection(*selection: str) -> str:
        arguments = ["compile", "--target", "scratch", "--indirect-selection", "empty", *selection]
        # With the settings of an extract's build, dbt's parsed project is cached for that build too.
        _, results = run_dbt(arguments, {SOURCES["site"].variable: "."})
        return str(results[-1].node.compiled_code)

    return compile_selection("--select", "int_drug_names"), compile_selection("--inline", _VASOPRESSOR_QUERY)
