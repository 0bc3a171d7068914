"""Needs no Spark."""

import re
import shutil

import pytest

from sepsis_warehouse.common import resources
from sepsis_warehouse.warehouse.dbt_runner import run_dbt
from tests.spark.portability import ENGINE_PREFIX, find_differences

MACROS = resources.PROJECT_DIR / "dbt_project" / "macros"


def list_variants(engine):
    """Each dispatch macro's name and arguments."""
    text = "".join(path.read_text(encoding="utf-8") for path in (MACROS / "engine").glob("*.sql"))
    return dict(re.findall(rf"macro {engine}__(\w+)\((.*?)\)", text))


def test_every_dispatch_macro_has_a_spark_variant():
    assert list_variants("default") == list_variants("spark") != {}


@pytest.mark.slow
def test_models_are_portable_outside_the_dispatch_macros(tmp_path, monkeypatch):
    shutil.copytree(resources.PROJECT_DIR / "dbt_project", tmp_path / "dbt_project")
    shutil.copy(resources.PROJECT_DIR / "dbt_project.yml", tmp_path)
    with (tmp_path / "dbt_project/macros/stubs.sql").open("w", encoding="utf-8") as file:
        for name, arguments in list_variants("default").items():
            call = f"{ENGINE_PREFIX}{name}({{{{ [{arguments}] | join(', ') }}}})"
            # No function call can stand for a window's frame.
            call = f"{{{{ spark__{name}({arguments}) }}}}" if name == "hours_back" else call
            file.write(f"{{% macro duckdb__{name}({arguments}) %}}{call}{{% endmacro %}}\n")
    monkeypatch.setattr(resources, "PROJECT_DIR", tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(resources, "MODELS_DIR", tmp_path / "dbt_project" / "models")
    _, results = run_dbt(
        [
            "compile",
            "--target",
            "scratch",
            "--select",
            "resource_type:model",
            "--indirect-selection",
            "empty",
        ],
        {},
    )
    models = {result.node.name: result.node.compiled_code for result in results}
    assert any(ENGINE_PREFIX in sql for sql in models.values())
    assert [
        f"{name}: {difference}" for name, sql in models.items() for difference in find_differences(sql)
    ] == []


@pytest.mark.parametrize(
    ("differing", "portable"),
    [
        ("* from a asof join b on a.t >= b.t", "* from a join b on a.t >= b.t"),
        ("date_diff('hour', a, b)", "engine_seconds_between(a, b)"),
        ("arg_max(a, b)", "max(a)"),
        ("regr_slope(a, b)", "avg(a)"),
        ("median(a) over ()", "min(a) over ()"),
        ("generate_series(a, b)", "greatest(a, b)"),
        ("hash(a)", "md5(a)"),
        ("cast(a / 2 as integer)", "cast(floor(a / 2) as integer)"),
        ("a::bigint", "cast(count(a) + 1 as bigint)"),
        ("a / b", "a / nullif(b, 0)"),
        ("a[1]", "engine_series_element(a, 1)"),
        ("concat(a, 'b')", "a || 'b'"),
        ("'it''s'", "'its'"),
        (r"regexp_extract(a, '\d', 0)", "regexp_extract(a, '[0-9]', 0)"),
        ('"a"', "a"),
        ("row_number() over (order by a)", "row_number() over (order by a nulls last)"),
        ("a from b order by a limit 1", "a from b order by a"),
    ],
)
def test_find_differences_flags_only_unportable_sql(differing, portable):
    assert find_differences(f"select {differing}")
    assert not find_differences(f"select {portable}")
