"""Follows columns through SQL models to the tables that no model builds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from sepsis_warehouse.common.errors import SepsisError

# Long tables hold every measurement in one value column, and say which it is in this one.
VARIABLE_COLUMN = "variable"


@dataclass(frozen=True)
class ColumnDependencies:
    """Raw columns as `schema.table.column`, the intermediate models, and the long tables' variables."""

    raw: frozenset[str] = frozenset()
    models: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()


def _merge_dependencies(dependencies: Iterable[ColumnDependencies]) -> ColumnDependencies:
    parts = [(item.raw, item.models, item.variables) for item in dependencies]
    return ColumnDependencies(*(frozenset().union(*sets) for sets in zip(*parts, strict=True)))


class ColumnGraph:
    """Lineage over `models` (relation: its SELECT), whose other inputs are `raw_tables` (relation: columns).

    `items` says which raw items make up each variable of the long tables.
    A model is parsed when first needed and each column is followed once, so wide models stay cheap.
    A column that cannot be resolved is an error: lineage is never silently incomplete.
    """

    def __init__(
        self,
        models: Mapping[str, str],
        raw_tables: Mapping[str, Sequence[str]],
        items: Mapping[str, list[str]] | None = None,
    ) -> None:
        self.items = items or {}
        self.models = models
        self.raw_tables = raw_tables
        self._roots: dict[str, Scope] = {}
        self._scopes: dict[int, Scope] = {}
        self._index_cache: dict[Scope, dict[str, int]] = {}
        self._value_cache: dict[tuple[Scope, int], ColumnDependencies] = {}
        self._row_cache: dict[Scope, ColumnDependencies] = {}

    def get_columns(self, relation: str) -> list[str]:
        if relation in self.models:
            return list(self._get_output_indexes(self._get_root_scope(relation)))
        if relation not in self.raw_tables:
            raise SepsisError(f"A model reads {relation}, which is neither a model nor a raw table.")
        return [name.lower() for name in self.raw_tables[relation]]

    def trace_value(self, relation: str, column: str) -> ColumnDependencies:
        """Return what the column's expressions read, including their conditions and their windows' order."""
        if relation not in self.models:
            raw_name = self.raw_tables[relation][self.get_columns(relation).index(column)]
            return ColumnDependencies(raw=frozenset([f"{relation}.{raw_name}"]))
        root = self._get_root_scope(relation)
        result = self._trace_output(root, self._get_output_indexes(root)[column])
        return replace(result, models=result.models | {relation})

    def trace_rows(self, relation: str) -> ColumnDependencies:
        """Return what the joins, filters and groupings behind the relation read."""
        return (
            self._trace_scope_rows(self._get_root_scope(relation))
            if relation in self.models
            else ColumnDependencies()
        )

    def _get_root_scope(self, relation: str) -> Scope:
        if relation not in self._roots:
            try:
                query = _parse_sql(self.models[relation])
                schema: dict[str, dict[str, dict[str, str]]] = {}
                for table in query.find_all(exp.Table):
                    if table.db:
                        table.set("catalog", None)
                        columns = dict.fromkeys(self.get_columns(_get_relation(table)), "unknown")
                        schema.setdefault(table.db, {})[table.name] = columns
                query = qualify(query, dialect="duckdb", schema={**schema}, quote_identifiers=False)
            except sqlglot.errors.SqlglotError as error:
                raise SepsisError(f"The SQL of {relation} cannot be traced: {error}") from error
            scopes = traverse_scope(query)
            self._scopes.update({id(scope.expression): scope for scope in scopes})
            self._roots[relation] = scopes[-1]
        return self._roots[relation]

    def _get_output_indexes(self, scope: Scope) -> dict[str, int]:
        if scope not in self._index_cache:
            names = scope.outer_columns or _get_query(scope).named_selects
            self._index_cache[scope] = {name: index for index, name in enumerate(names)}
        return self._index_cache[scope]

    def _trace_output(self, scope: Scope, index: int) -> ColumnDependencies:
        if (scope, index) not in self._value_cache:
            query = scope.expression
            if isinstance(query, exp.SetOperation):
                result = _merge_dependencies(
                    self._trace_output(*part) for part in self._list_branches(scope, index)
                )
            elif isinstance(query, exp.Select):
                expression = query.selects[index]
                result = self._trace_expression(scope, expression)
                # The selection nearest the output wins: upstream, every variable passes through.
                if expression.alias_or_name in self.items:
                    variables = frozenset([expression.alias_or_name])
                else:
                    variables = (
                        _find_variables([expression])
                        or result.variables
                        or _find_variables(_list_row_clauses(query))
                    )
                result = replace(result, variables=variables)
            else:
                result = self._trace_expression(scope, query)
            self._value_cache[scope, index] = result
        return self._value_cache[scope, index]

    def _list_branches(self, scope: Scope, index: int) -> Iterator[tuple[Scope, int]]:
        name = _get_query(scope).named_selects[index]
        for branch in scope.set_operation_scopes:
            if not scope.expression.args.get("by_name"):
                yield branch, index
            elif name in self._get_output_indexes(branch):
                yield branch, self._get_output_indexes(branch)[name]

    def _trace_expression(self, scope: Scope, expression: exp.Expr) -> ColumnDependencies:
        dependencies = []
        for node in expression.walk(prune=lambda node: node is not expression and id(node) in self._scopes):
            if isinstance(node, exp.Column):
                dependencies.append(self._trace_column(scope, node))
            elif isinstance(node, exp.Window) and node.alias:
                windows = scope.expression.args["windows"]
                dependencies += [
                    self._trace_expression(scope, window) for window in windows if window.name == node.alias
                ]
            elif node is not expression and (subquery := self._scopes.get(id(node))):
                dependencies += [
                    self._trace_output(subquery, index)
                    for index in self._get_output_indexes(subquery).values()
                ]
                dependencies.append(self._trace_scope_rows(subquery))
        return _merge_dependencies(dependencies)

    def _trace_column(self, scope: Scope, column: exp.Column) -> ColumnDependencies:
        if not column.table:  # ORDER BY or HAVING names an output.
            if column.name not in self._get_output_indexes(scope):
                raise SepsisError(f"The column {column.name} in `{column.parent}` needs its table's name.")
            return self._trace_output(scope, self._get_output_indexes(scope)[column.name])
        while column.table not in scope.sources and scope.parent:
            scope = scope.parent
        source = scope.sources[column.table]
        if isinstance(source, Scope):
            return self._trace_output(source, self._get_output_indexes(source)[column.name])
        if source.db:
            return self.trace_value(_get_relation(source), column.name)
        return self._trace_expression(scope, source)  # A table function, such as range().

    def _trace_scope_rows(self, scope: Scope) -> ColumnDependencies:
        if scope not in self._row_cache:
            dependencies = [
                self._trace_expression(scope, clause) for clause in _list_row_clauses(scope.expression)
            ]
            for source in [
                *scope.set_operation_scopes,
                *(scope.sources[name] for name, _ in scope.references),
            ]:
                if isinstance(source, Scope):
                    dependencies.append(self._trace_scope_rows(source))
                elif source.db:
                    dependencies.append(self.trace_rows(_get_relation(source)))
                else:
                    dependencies.append(self._trace_expression(scope, source))
            query = _get_query(scope)
            compares_all = query.args.get("distinct") or isinstance(
                query, exp.UDTF | exp.Except | exp.Intersect
            )
            for index in self._get_output_indexes(scope).values():
                if compares_all or isinstance(query.selects[index].unalias(), exp.Explode):
                    dependencies.append(self._trace_output(scope, index))
            self._row_cache[scope] = _merge_dependencies(dependencies)
        return self._row_cache[scope]


def _parse_sql(sql: str) -> exp.Expr:
    dialect = sqlglot.Dialect.get_or_raise("duckdb")
    tokens = dialect.tokenize(sql)
    # sqlglot parses the challenge's MAP column as the start of a map literal.
    for token, next_token in pairwise(tokens):
        if token.token_type == TokenType.MAP and next_token.text not in ("(", "{"):
            token.token_type = TokenType.IDENTIFIER
    return cast(exp.Expr, dialect.parser().parse(tokens, sql)[0])


def _get_query(scope: Scope) -> exp.Query:
    return cast(exp.Query, scope.expression)


def _get_relation(table: exp.Table) -> str:
    return f"{table.db}.{table.name}".lower()


def _list_row_clauses(query: exp.Expr) -> list[exp.Expr]:
    """Return the clauses of a SELECT that decide which rows it has."""
    names = ["where", "group", "having", "qualify", *(["order"] if query.args.get("limit") else [])]
    conditions = [join.args.get("on") for join in query.args.get("joins") or []]
    return [clause for clause in [*map(query.args.get, names), *conditions] if clause]


def _find_variables(expressions: Iterable[exp.Expr]) -> frozenset[str]:
    return frozenset(
        literal.name
        for expression in expressions
        for predicate in expression.walk(prune=lambda node: isinstance(node, exp.Query))
        if isinstance(predicate, exp.EQ | exp.In)
        and isinstance(predicate.this, exp.Column)
        and predicate.this.name == VARIABLE_COLUMN
        for literal in predicate.find_all(exp.Literal)
    )
