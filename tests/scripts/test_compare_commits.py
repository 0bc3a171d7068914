import duckdb
import pytest

from scripts.compare_commits import compute_column_checksums, find_differences


def compute_checksums(rows):
    relation = duckdb.sql(
        f"select stay_id, sofa, dose::double as dose from (values {rows}) t(stay_id, sofa, dose)"
    )
    return {"stays": compute_column_checksums(relation)}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("(2, null, 0.5), (1, 0, 0.30000000000000004)", {}),
        ("(1, null, 0.3), (2, 0, 0.5)", {"stays": ["sofa"]}),
        ("(1, 0, 0.3), (2, null, 0.5001)", {"stays": ["dose"]}),
        ("(1, 0, 0.3), (2, null, 0.5), (2, null, 0.5)", {"stays": ["dose", "sofa", "stay_id"]}),
    ],
)
def test_find_differences_names_changed_columns_in_any_row_order(rows, expected):
    assert (
        find_differences(compute_checksums("(1, 0, 0.3), (2, null, 0.5)"), compute_checksums(rows))
        == expected
    )


def test_find_differences_reports_removed_relation():
    assert find_differences(compute_checksums("(1, 0, 0.3)"), {}) == {"stays": ["dose", "sofa", "stay_id"]}
