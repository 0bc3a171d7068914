import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.lineage import ColumnGraph

RAW = {"raw.t": ["id", "a", "b", "Label"], "raw.u": ["id", "c", "variable"]}


def build_graph(sql):
    return ColumnGraph({"stage.t": "select * from raw.t", "mart.m": sql}, RAW)


def get_short_names(dependencies):
    return {name.removeprefix("raw.") for name in dependencies.raw}


@pytest.mark.parametrize(
    ("sql", "value", "rows"),
    [
        ("select a + b as x from stage.t", "t.a t.b", ""),
        ("select 1 as x from stage.t where label = 1", "", "t.Label"),
        ("select case when label = 1 then a end as x from stage.t", "t.Label t.a", ""),
        ("select sum(a) filter (where label = 1) as x from stage.t group by id", "t.Label t.a", "t.id"),
        ("select label as y, y + 1 as x from stage.t", "t.Label", ""),
        ("select max(a) over (partition by id order by b) as x from stage.t", "t.a t.id t.b", ""),
        (
            "select max(a) over v as x from stage.t window w as (partition by label), v as (w order by b)",
            "t.a t.Label t.b",
            "",
        ),
        ("select c as x from stage.t join raw.u using (id)", "u.c", "t.id u.id"),
        ("select a as x, b from raw.t union all select c, id from raw.u", "t.a u.c", ""),
        ("select a as x, b from raw.t union all by name select c as b, id as x from raw.u", "t.a u.id", ""),
        ("select a as x from raw.t except select c from raw.u", "t.a u.c", "t.a u.c"),
        ("with s (y, x) as (select a, b from stage.t) select * from s", "t.b", ""),
        ("with t as (select c as a from raw.u) select a as x from t", "u.c", ""),
        ("select x from (select distinct a as x, b from stage.t) as s", "t.a", "t.a t.b"),
        ("select (select max(c) from raw.u where u.id = t.id) as x from stage.t", "u.c u.id t.id", ""),
        ("select a as x from stage.t where id in (select c from raw.u)", "t.a", "t.id u.c"),
        ("select exists (select 1 from raw.u where c = label) as x from stage.t", "u.c t.Label", ""),
        ("select a as x from stage.t order by label limit 1", "t.a", "t.Label"),
        ("select n as x from stage.t join range(9) as r (n) on n < b", "", "t.b"),
        ("select n as x from stage.t, range(t.b) as r (n)", "t.b", "t.b"),
        ("select n as x from stage.t, unnest([a, b]) as r (n)", "t.a t.b", "t.a t.b"),
        ("select unnest(range(b)) as x, a from stage.t", "t.b", "t.b"),
        ("select v.x from (values (1), (2)) as v (x)", "", ""),
        ("select s.f as x from (select {'f': a} as s from stage.t) as q", "t.a", ""),
        ("select a as x from stage.t semi join raw.u on t.id = u.c", "t.a", "t.id u.c"),
        ("select c as x from stage.t asof join raw.u on t.a >= u.id", "u.c", "t.a u.id"),
    ],
)
def test_graph_traces_values_and_rows(sql, value, rows):
    graph = build_graph(sql)
    assert get_short_names(graph.trace_value("mart.m", "x")) == set(value.split())
    assert get_short_names(graph.trace_rows("mart.m")) == set(rows.split())


def test_trace_value_names_variable_nearest_output():
    graph = build_graph(
        """
        with cleaned as (select id, variable, case when variable = 'fio2' then 1 else c end as c from raw.u)
        select max(case when variable = 'heart_rate' then c end) as x from cleaned group by id
        """
    )
    assert graph.trace_value("mart.m", "x").variables == {"heart_rate"}


@pytest.mark.parametrize("sql", ["select nothing as x from stage.t", "select a as x from raw.absent"])
def test_trace_value_rejects_unresolved_column(sql):
    with pytest.raises(SepsisError):
        build_graph(sql).trace_value("mart.m", "x")
