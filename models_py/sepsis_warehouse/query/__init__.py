"""Runs the saved queries, or any SQL, against a warehouse in a read-only sandbox."""

from sepsis_warehouse.query.results import export_query, run_query
from sepsis_warehouse.query.saved_queries import Parameter, Query, list_saved_queries

__all__ = ["Parameter", "Query", "export_query", "list_saved_queries", "run_query"]
