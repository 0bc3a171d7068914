"""Small extracts with one kind of fault each. In all of them, ref00 is septic at hour 34 and ref01 is not."""

import pytest

from tests.conftest import build_once
from tests.support.rerunning import rerun_models

pytestmark = pytest.mark.slow

STAYS = """
    select stay_id, is_sepsis, onset_hour, unknown_reason, icu_days, age_years, died_in_hospital,
        cardiovascular, renal
    from site.sepsis3
    inner join site.stays using (stay_id)
    inner join (
        select stay_id, max(cardiovascular) as cardiovascular, max(renal) as renal
        from site.sofa_hourly group by all
    ) using (stay_id)
"""


@pytest.fixture
def read_stays(real_data, shared_dir, tmp_path):
    extracts = real_data / "damaged-extracts"
    if not extracts.exists():
        pytest.skip("damaged-extracts is not in SEPSIS_TEST_DATA")
    template = build_once(shared_dir / "extract.duckdb", site=extracts / "urine")

    def read_stays(name):
        marts = ("sepsis3", "stays", "sofa_hourly")
        with rerun_models(template, extracts / name, tmp_path / "w.duckdb", marts) as connection:
            stays = {row["stay_id"]: row for row in connection.sql(STAYS).to_arrow_table().to_pylist()}
        if "ref00" in stays:
            assert (stays.pop("ref00")["onset_hour"], stays.pop("ref01")["is_sepsis"]) == (34, False)
        return stays

    return read_stays


def select_column(stays, column):
    return {stay_id: stay[column] for stay_id, stay in stays.items()}


@pytest.mark.parametrize("name", ["ids-partly-mismatched", "antibiotics-unrecognised", "date-only-and-zones"])
def test_every_stay_keeps_its_onset(read_stays, name):
    assert set(select_column(read_stays(name), "onset_hour").values()) == {34}


def test_a_vasopressor_counts_without_a_rate_and_in_any_spelling(read_stays):
    points = select_column(read_stays("pressors-lost"), "cardiovascular")
    assert points == {stay_id: 3 if "norate" in stay_id else 4 for stay_id in points}


def test_placeholder_dates_are_unknown(read_stays):
    stays = read_stays("placeholder-dates")
    assert [stays[name]["cardiovascular"] for name in ("press_9999", "press_9999_readmit")] == [4, 0]
    assert [stays[name]["onset_hour"] for name in ("abx_1900", "abx_9999_readmit", "open_9999")] == [34] * 3
    assert [stays[f"died_{name}"]["died_in_hospital"] for name in ("1900", "9999", "real")] == [
        None,
        None,
        True,
    ]
    assert stays["open_9999"]["icu_days"] is None


def test_an_open_stay_ends_where_the_next_begins(read_stays):
    assert select_column(read_stays("overlap_open"), "onset_hour") == {"1": 34, "2": 34}


def test_a_flag_does_not_hide_a_value(read_stays):
    stays = read_stays("values-with-text")
    assert stays.pop("bp_slash")["cardiovascular"] == 1
    assert select_column(stays, "is_sepsis") == {"gcs_3T": True, "gcs_label": True, "plt_flag": True}


def test_repeated_and_cumulative_urine_score_as_hourly_volumes(read_stays):
    expected = {"urine_cum": 4, "urine_hourly_oliguric": 4, "urine_dup": 3, "urine_single": 3}
    assert select_column(read_stays("urine"), "renal") == expected


def test_a_stray_unit_neither_makes_nor_hides_a_case(read_stays):
    assert set(select_column(read_stays("mixed-units"), "unknown_reason").values()) == {"unresolved_value"}


def test_a_transfer_is_one_stay_and_a_child_has_no_label(read_stays):
    stays = read_stays("transfers-children")
    assert stays.pop("child")["unknown_reason"] == "child"
    assert set(select_column(stays, "onset_hour").values()) == {34}
    assert select_column(stays, "age_years") == {
        "transfer_a": 60,
        "transfer2_a": 60,
        "age_missing": None,
        "age_999": None,
        "age_neg": None,
    }
