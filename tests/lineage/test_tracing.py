import pytest
from typer.testing import CliRunner

from sepsis_warehouse.cli.lineage import app
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.lineage import build_column_graph, trace
from sepsis_warehouse.query import run_query

pytestmark = pytest.mark.slow


def test_graph_traces_every_mart_column(synthetic_warehouse):
    graph = build_column_graph(synthetic_warehouse)
    marts = run_query(
        synthetic_warehouse,
        """
        select schema_name || '.' || table_name as mart, list(column_name) as names
        from duckdb_columns() where schema_name in ('mimic', 'physionet') group by all
        """,
    )
    for mart, names in marts.itertuples(index=False):
        assert set(graph.get_columns(mart)) == set(names)
        raw = graph.trace_rows(mart).raw.union(*(graph.trace_value(mart, name).raw for name in names))
        assert all(name.startswith(("raw_", "dictionary.")) for name in raw)
        assert raw or mart.endswith("dictionary")


def test_trace_finds_raw_column_of_hourly_files(synthetic_warehouse):
    result = trace("physionet.observations_hourly.Mean_Arterial_Pressure", synthetic_warehouse)
    assert result.value_from == ["raw_physionet.records.MAP"]
    assert result.variables == {}


def test_trace_lists_variables_and_items(synthetic_warehouse):
    result = trace("sofa_hourly.coagulation", synthetic_warehouse)
    assert "raw_mimic3.labevents.valuenum" in result.value_from
    assert "raw_mimic3.labevents.itemid" in result.rows_from
    assert list(result.variables) == ["platelets"]
    assert "raw_mimic3.labevents: 51265" in result.variables["platelets"]


def test_cli_traces_without_warehouse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["mimic.stays.age_years"])
    assert "raw_mimic3.patients.dob" in result.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("sofa", "TABLE.COLUMN"),
        ("mimic.sofa_horly.sofa", "Did you mean mimic.sofa_hourly"),
        ("mimic.sofa_hourly.renl", "Did you mean renal"),
        ("stays.age_years", "mimic.stays or physionet.stays"),
    ],
)
def test_trace_reports_invalid_column(synthetic_warehouse, column, message):
    with pytest.raises(SepsisError, match=message):
        trace(column, synthetic_warehouse)
