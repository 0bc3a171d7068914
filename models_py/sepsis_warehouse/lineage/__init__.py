"""Traces a column of the warehouse to the raw columns that it is computed from."""

from sepsis_warehouse.lineage.graph import ColumnGraph
from sepsis_warehouse.lineage.tracing import Lineage, build_column_graph, trace

__all__ = ["ColumnGraph", "Lineage", "build_column_graph", "trace"]
