"""When features see a value or a revision, on the stays of eicu_cases."""

import pytest

pytestmark = pytest.mark.slow


def test_features_see_vasopressor_order_from_its_entry(get_value):
    assert get_value("ordered late", "sofa_hourly", "min(hour)", "cardiovascular = 3") == 2
    assert get_value("ordered late", "observations_hourly", "min(hour)", "sofa_as_known = 3") == 6


def test_labels_use_last_revision_and_features_see_each(get_value):
    assert get_value("corrected", "sepsis3", "is_sepsis") is False
    observed = "list((platelets, sofa_as_known) order by hour)"
    assert get_value("corrected", "observations_hourly", observed, "hour in (30, 31, 34)") == [
        (None, 0),
        (22, 3),
        (224, 0),
    ]


@pytest.mark.parametrize(
    ("name", "variable", "expected"),
    [
        ("entered late", "heart_rate", [(5, 133)]),
        ("fahrenheit", "temperature", [(2, 39)]),
        ("deficit", "base_excess", [(2, -8)]),
        ("excess as deficit", "base_excess", [(2, 8)]),
        ("flowsheet weight", "weight", [(10, 71)]),
        ("discharge weight", "weight", None),
        ("admitted in pounds", "weight", None),
    ],
)
def test_features_see_value_from_its_entry(get_value, name, variable, expected):
    condition = f"hour > 0 and {variable} is not null"
    assert get_value(name, "observations_hourly", f"list((hour, {variable}))", condition) == expected
