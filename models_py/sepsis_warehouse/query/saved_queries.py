"""The saved queries of `sql/`, and the parameters that a query's header comments declare."""

import difflib
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.resources import QUERIES_DIR
from sepsis_warehouse.ingest.readers.encodings import decode_text

# The schema that the files of sql/ name, so that any DuckDB client can run them as they are.
DEFAULT_SCHEMA = "mimic"
# "-- $stay: description" or "-- $hours = 24: description"
_DECLARATION = re.compile(r"^-- \$(\w+)(?: = (.*?))?: (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str | None
    description: str


@dataclass(frozen=True)
class Query:
    name: str
    sql: str

    @property
    def question(self) -> str:
        return self.sql.partition("\n")[0].removeprefix("-- ")

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {
            match[1]: Parameter(match[1], match[2], match[3]) for match in _DECLARATION.finditer(self.sql)
        }


def list_saved_queries() -> dict[str, Query]:
    """Return the queries of `sql/`, by name."""
    return {
        path.stem: Query(path.stem, path.read_text(encoding="utf-8"))
        for path in sorted(QUERIES_DIR.glob("*.sql"))
    }


def find_query(text: str) -> Query:
    """Return the saved query named `text`, the file at that path, or else `text` itself as SQL."""
    saved = list_saved_queries()
    if text in saved:
        return saved[text]
    if text.lower().endswith(".sql") and not re.match(r"\s*(select|with|from)\s|.*--", text, re.I | re.S):
        if not Path(text).exists():
            raise SepsisError(f"There is no file {text}.")
        return Query(text, decode_text(Path(text).read_bytes()).replace("\r\n", "\n"))
    if re.fullmatch(r"[\w.-]+", text):
        hint = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(text, saved, n=1))
        raise SepsisError(f"There is no saved query '{text}'.{hint} `sepsis query` lists them.")
    return Query("The query", text)


def replace_schema(sql: str, schema: str) -> str:
    """Replace DEFAULT_SCHEMA where it is a qualifier or a whole string literal, and nowhere else."""
    from sqlglot import TokenType, tokenize

    for token, next_token in reversed(list(pairwise(tokenize(sql, read="duckdb")))):
        if token.text == DEFAULT_SCHEMA and token.token_type == TokenType.STRING:
            sql = f"{sql[: token.start]}'{schema}'{sql[token.end + 1 :]}"
        elif token.text == DEFAULT_SCHEMA and next_token.token_type == TokenType.DOT:
            sql = sql[: token.start] + schema + sql[token.end + 1 :]
    return sql
