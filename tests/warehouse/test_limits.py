import duckdb
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse.limits import apply_limits


@pytest.mark.parametrize(
    ("machine", "settings", "gigabytes"),
    [
        ("50GB", {"THREADS": "2"}, 5),
        ("50GB", {"THREADS": "16"}, 16),
        ("3GB", {"THREADS": "16"}, 3),
        ("50GB", {"THREADS": "2", "MEMORY_LIMIT": "30GB"}, 30),
    ],
)
def test_apply_limits_bounds_memory_by_default(monkeypatch, machine, settings, gigabytes):
    for name, value in settings.items():
        monkeypatch.setenv(f"SEPSIS_{name}", value)
    connection = duckdb.connect(config={"memory_limit": machine})
    apply_limits(connection)
    [(limit,)] = connection.sql("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    assert limit == pytest.approx(gigabytes * 10**9, rel=0.08)


def test_apply_limits_names_invalid_variable(monkeypatch):
    monkeypatch.setenv("SEPSIS_MEMORY_LIMIT", "lots")
    with pytest.raises(SepsisError, match="SEPSIS_MEMORY_LIMIT cannot be 'lots'"):
        apply_limits(duckdb.connect())
