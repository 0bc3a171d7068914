"""Reads labels and features from a warehouse, and splits them by patient."""

from pathlib import Path


def format_query(name: str, **placeholders: object) -> str:
    """Return `sql/NAME.sql` with its placeholders filled. They are not escaped, so pass no user input."""
    return (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8").format(**placeholders)
