"""Finds SQL that both DuckDB and Spark may accept while giving different results."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.dialects import DuckDB

# Calls of the macros in macros/engine/ are replaced by functions with this prefix.
ENGINE_PREFIX = "engine_"

# Alike on both engines, for NULLs too. Any other function goes behind a macro or, once checked, on this list.
PORTABLE_FUNCTIONS = re.compile(
    "abs|and|avg|case|cast|ceil|coalesce|concat|concat_ws|contains|count|exists|first_value|floor|greatest|if"
    "|lag|lead|least|left|length|ln|lower|max|md5|median|min|nullif|or|regexp_extract|replace|right|round|row_number"
    f"|split_part|sqrt|stddev_samp|sum|timestamp_trunc|translate|trim|try_cast|upper|year|{ENGINE_PREFIX}.+"
)
INTEGER_TYPES = exp.DataType.INTEGER_TYPES

# Columns that are vouched for by name.
WHOLE_NUMBERS = re.compile(r"\w*(score|points|count)|vital_records|\w+_hour")
NEVER_ZERO = re.compile(r"divisor|\w*weight_kg|covered_seconds|case_count|rows_\d+h")
NEVER_NULL = re.compile(
    r"stay_(id|key)|hour|index_hour|(started|ended|measured|suspected|antibiotic|culture)_at|antibiotic|name|word|rate"
)


class DuckDBWithNullsFirst(DuckDB):
    """Parses DuckDB's SQL, but sorts as Spark does unless the SQL says otherwise."""

    NULL_ORDERING = "nulls_are_small"


def find_differences(sql):
    """Each construct of `sql` that the engines would treat differently, with the reason."""
    # sqlglot takes the challenge's MAP column for the start of a map literal.
    tree = sqlglot.parse_one(sql.replace(" map as ", " map_ as "), read=DuckDBWithNullsFirst)
    return sorted(
        {f"{reason}: {node.sql('duckdb')[:90]}" for node in tree.walk() if (reason := _fault(node))}
    )


def _fault(node):
    match node:
        case exp.Join() if node.method in ("ASOF", "POSITIONAL"):
            return "Spark reads this word as an alias"
        case exp.Qualify():
            return "not in Spark"
        case exp.Star() if any(node.args.values()):
            return "not in Spark"
        case exp.Bracket():
            return "arrays count from 1 in DuckDB and from 0 in Spark"
        case exp.Literal(is_string=True) if "'" in node.name or "\\" in node.name:
            return "quotes and backslashes are escaped differently"
        case exp.Column() if node.this.args.get("quoted"):
            return "Spark reads double quotes as a string"
        case exp.Cast() if node.to.this in INTEGER_TYPES and not _is_whole(node.this):
            return "DuckDB rounds and Spark truncates"
        case exp.Div() | exp.Mod() | exp.IntDiv() if not _is_never_zero(node.expression):
            return "dividing by zero gives infinity in DuckDB and NULL in Spark"
        case exp.Median() if isinstance(node.parent, exp.Window):
            return "not in Spark"
        case exp.RegexpReplace():
            return None if node.expression.name.endswith("$") else "DuckDB replaces one match and Spark all"
        case exp.Concat() if type(node) is exp.Concat and not all(map(_is_never_null, node.expressions)):
            return "concat skips NULL in DuckDB and returns it in Spark"
        case exp.Ordered() if (
            node.args.get("nulls_first") and _decides_results(node) and not _is_never_null(node.this)
        ):
            return "NULLs sort last in DuckDB and first in Spark"
        case exp.Func() if not PORTABLE_FUNCTIONS.fullmatch(name := _get_function_name(node)):
            return f"{name} is not known to be portable"
    return None


def _get_function_name(function):
    return (function.name if isinstance(function, exp.Anonymous) else function.sql_name()).lower()


def _is_whole(node):
    match node:
        case exp.Floor() | exp.Ceil() | exp.RowNumber() | exp.Count() | exp.Null() | exp.Predicate():
            return True
        case exp.Literal():
            return node.is_int
        case exp.Column():
            return bool(WHOLE_NUMBERS.fullmatch(node.name))
        case exp.Case():
            results = [branch.args["true"] for branch in node.args["ifs"]]
            return all(map(_is_whole, [*results, node.args.get("default") or exp.Null()]))
        case exp.Window() | exp.Paren() | exp.Neg() | exp.Min() | exp.Max() | exp.Sum():
            return _is_whole(node.this)
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Coalesce():
            return all(map(_is_whole, node.iter_expressions()))
    return False


def _is_never_zero(node):
    match node:
        case exp.Literal():
            return float(node.name) != 0
        case exp.Nullif():
            return node.expression.name == "0"
        case exp.Column():
            return bool(NEVER_ZERO.fullmatch(node.name))
        case exp.Count():
            return isinstance(node.this, exp.Star)
        case exp.Window() | exp.Paren() | exp.Sqrt() | exp.Sum():
            return _is_never_zero(node.this)
        case exp.Mul() | exp.Coalesce():
            return all(map(_is_never_zero, node.iter_expressions()))
    return False


def _is_never_null(node):
    if isinstance(node, exp.Coalesce):
        return any(map(_is_never_null, node.iter_expressions()))
    return not node.find(exp.Null, exp.Nullif) and all(
        NEVER_NULL.fullmatch(column.name) for column in node.find_all(exp.Column)
    )


def _decides_results(sort_key):
    """The order of a table's rows is no part of its result."""
    sorted_node = sort_key.parent.parent
    return not isinstance(sorted_node, exp.Query) or sorted_node.args.get("limit")
