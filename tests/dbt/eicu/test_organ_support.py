"""SOFA components and organ support, on the stays of eicu_cases."""

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "component", "expected_points"),
    [
        ("per minute", "cardiovascular", 4),
        ("volume", "cardiovascular", 3),
        ("turned off", "cardiovascular", 0),
        ("listed pressor", "cardiovascular", 3),
        ("ordered pressor", "cardiovascular", 3),
        ("pressor as needed", "cardiovascular", 0),
        ("pressor bolus", "cardiovascular", 0),
        ("charted as zero", "cardiovascular", 0),
        ("flushed line", "cardiovascular", 0),
        ("one reading", "cardiovascular", 0),
        ("low pressure", "cardiovascular", 1),
        ("second name", "cns", 3),
        ("in words", "cns", 3),
        ("mixed venous", "respiration", 0),
        ("two gases", "respiration", 0),
        ("care plan", "respiration", 4),
        ("ventilator mode", "respiration", 4),
        ("tube", "respiration", 4),
        ("respiratory care", "respiration", 4),
        ("respiratory care ended", "respiration", 2),
        ("listed ventilation", "respiration", 4),
        ("stale list", "respiration", 2),
    ],
)
def test_sofa_component_has_expected_points(get_value, name, component, expected_points):
    assert get_value(name, "sofa_hourly", component, "hour = 4") == expected_points


@pytest.mark.parametrize("name", ["listed pressor", "unnamed pressor", "ordered pressor"])
def test_vasopressor_with_no_rate_has_unknown_dose(get_value, name):
    support = get_value(
        name, "organ_support_hourly", "(is_on_vasopressor, norepinephrine_equivalent)", "hour = 4"
    )
    assert support == (True, None)


def test_vasopressin_for_hypernatremia_is_no_vasopressor(get_value):
    assert not get_value("listed for sodium", "organ_support_hourly", "bool_or(is_on_vasopressor)")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("counted voids", (0, None)),
        ("counted and measured", (0, None)),
        ("irrigation", (0, None)),
        ("blank forms", (0, None)),
        ("anuria", (4, 0)),
        ("oliguria", (4, 96)),
        ("polyuria", (0, 12_000)),
    ],
)
def test_only_measured_urine_is_scored(get_value, name, expected):
    assert get_value(name, "sofa_hourly", "(renal, urine_ml_per_day)", "hour = 47") == expected


def test_dialysis_output_is_renal_replacement(get_value):
    assert get_value("dialysis output", "organ_support_hourly", "is_on_renal_replacement", "hour = 10")


def test_other_infusion_does_not_show_that_hospital_charts_vasopressors(get_value):
    assert get_value("no medications", "stay_summary", "vasopressor_hours") is None
