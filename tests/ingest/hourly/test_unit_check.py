import duckdb
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest.hourly.reading import read_challenge
from sepsis_warehouse.ingest.hourly.unit_check import get_checked_columns
from sepsis_warehouse.ingest.units import (
    find_unit_mismatches,
    get_built_in_catalog,
    get_challenge_variables,
    parse_units,
)
from tests.support.raw_files import create_challenge_rows, create_challenge_text, format_csv, write_file

CATALOG = get_built_in_catalog()
# A column, a unit, an ordinary value in it and in the challenge's, and the stays that it takes to detect it.
FOREIGN_UNITS = [
    ("Creatinine", "µmol/L", 88.4, 1, 1),
    ("Temp", "°F", 98.6, 37, 1),
    ("Temp", "K", 310.15, 37, 1),
    ("Hgb", "g/L", 104, 10.4, 1),
    ("Hct", "fraction", 0.31, 31, 1),
    ("O2Sat", "fraction", 0.97, 97, 1),
    ("PaCO2", "kPa", 5.33, 39.98, 1),
    ("Glucose", "mmol/L", 7, 126.1, 1),
    ("Glucose", "g/L", 1.2, 120, 1),
    ("Fibrinogen", "g/L", 2.5, 250, 1),
    ("Platelets", "/µL", 181000, 181, 1),
    ("AST", "µkat/L", 0.6, 36, 1),
    ("Hgb", "mmol/L", 6.5, 10.47, 10),
    ("Calcium", "mmol/L", 2.1, 8.42, 10),
    ("Magnesium", "mmol/L", 0.8, 1.945, 10),
    ("Phosphate", "mmol/L", 1.1, 3.41, 10),
    ("Lactate", "mg/dL", 18, 2, 10),
    ("Bilirubin_total", "µmol/L", 17.1, 1, 12),
    ("TroponinI", "ng/L", 90, 0.09, 20),
    ("BUN", "mmol/L", 5, 14, 24),
    ("Creatinine", "mg/L", 9, 0.9, 11),
    ("BUN", "mg/dL urea", 36, 16.8, 41),
    ("BUN", "mg/dL urea", 75, 35, 41),
    ("Magnesium", "mEq/L", 1.6, 1.945, 51),
    ("HospAdmTime", "min", -300, -5, 51),
]


def write_stays(path, column, values, hospitals=None):
    """A combined file with a stay for each value."""
    rows = [
        [*row, number, hospitals[number] if hospitals else ""]
        for number, value in enumerate(values)
        for row in create_challenge_rows(2, **{"HospAdmTime": -5, column: value})[1:]
    ]
    return write_file(path, format_csv([[*create_challenge_rows()[0], "Patient_ID", "hospital"], *rows]))


@pytest.mark.parametrize(("column", "unit", "written", "expected", "count"), FOREIGN_UNITS)
def test_unit_check_rejects_foreign_unit_and_suggests_conversion(
    column, unit, written, expected, count, tmp_path
):
    path = write_stays(tmp_path / "a.csv", column, [written] * count)
    with pytest.raises(SepsisError, match=rf"{column} in .*a\.csv looks like {unit}, not") as error:
        read_challenge(path)
    advice = str(error.value).partition("--unit ")[2].split()[0]
    table = read_challenge(path, units=parse_units([advice]))
    assert table[column].to_pylist() == pytest.approx([expected] * 2 * count, rel=2e-3)
    assert table["EtCO2"].null_count == len(table)


@pytest.mark.parametrize(
    ("column", "spellings", "written", "expected"),
    [
        ("creatinine", ["umol/L", "µmol/l", "μmol / L", "mcmol/L"], 176.8, 2),
        ("temperature", ["degF", "F", "ºF", "deg F", "Fahrenheit"], 98.6, 37),
        ("wbc", ["10^9/L", "x10⁹/L", "10*9/l", "K/uL", "10^3/µL", "/nL"], 9, 9),
        ("FiO2", ["%", "percent"], 40, 0.4),
        ("Potassium", ["mmol/L", "mEq/l"], 4, 4),
    ],
)
def test_stated_unit_accepts_common_spellings(column, spellings, written, expected, tmp_path):
    name = {"creatinine": "Creatinine", "temperature": "Temp", "wbc": "WBC"}.get(column, column)
    path = write_file(tmp_path / "a.psv", create_challenge_text(1, **{name: written}))
    for spelling in spellings:
        assert read_challenge(path, units={column: spelling})[name].to_pylist() == [expected]


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["Creatinine"], "COLUMN=UNIT"),
        (["Creat=umol/L"], "'Creat' is not a column with a unit.* Creatinine"),
        (["Creatinine=kPa"], "'kPa' is not a unit of Creatinine.* µmol/L"),
        (["Hgb=g/L", "hemoglobin=g/dL"], "Hgb is given two units"),
        (["Creatinine=umol/L"], "looks like mg/dL, not µmol/L"),
        (["FiO2=%"], "looks like fraction, not %"),
    ],
)
def test_stated_unit_is_validated(assignments, message, tmp_path):
    path = write_file(tmp_path / "a.psv", create_challenge_text(Creatinine=1.1, FiO2=0.4))
    with pytest.raises(SepsisError, match=message):
        read_challenge(path, units=parse_units(assignments))


def test_unit_check_covers_each_file_and_hospital(tmp_path):
    for number in range(30):
        write_file(
            tmp_path / f"stays/{number}.psv", create_challenge_text(Creatinine=90 if number == 7 else 1)
        )
    with pytest.raises(SepsisError, match=r"Creatinine in \S*/7\.psv looks like"):
        read_challenge(tmp_path / "stays")
    with pytest.raises(SepsisError, match="looks like µmol/L"):
        read_challenge(write_stays(tmp_path / "a.csv", "Creatinine", [90] * 5 + [1] * 25))
    with pytest.raises(SepsisError, match="hospital 'N', looks like mmol/L"):
        read_challenge(
            write_stays(tmp_path / "a.csv", "Calcium", [2.1] * 10 + [8.4] * 30, "N" * 10 + "S" * 30)
        )


def test_unit_check_accepts_outliers_and_extreme_patients(tmp_path):
    for column, values in [
        ("Creatinine", [90] + [1] * 9),
        ("Creatinine", [12] * 10),
        ("Hgb", [26.6]),
        ("Calcium", [1.15] * 50),
        ("Bilirubin_total", [25]),
        ("FiO2", [40] * 50),
    ]:
        assert read_challenge(write_stays(tmp_path / "a.csv", column, values))[column][0].as_py() == values[0]


@pytest.mark.parametrize(("column", "value", "count"), [("Bilirubin_total", 20, 30), ("BUN", 45, 50)])
def test_unit_check_accepts_unusual_cohort_with_confirmed_unit(column, value, count, tmp_path):
    path = write_stays(tmp_path / "a.csv", column, [value] * count)
    with pytest.raises(SepsisError, match=f"confirm their unit instead: --unit {column}=mg/dL\n"):
        read_challenge(path)
    assert read_challenge(path, units={column: "mg/dL"})[column][0].as_py() == value


def test_unit_error_suggests_further_columns(tmp_path):
    with pytest.raises(SepsisError, match="apply too: --unit Calcium=mmol/L"):
        read_challenge(write_file(tmp_path / "a.psv", create_challenge_text(Creatinine=90, Calcium=2.1)))


def test_unit_tables_agree_with_variables():
    standard_units = {row["variable"]: row["unit"] for row in CATALOG.tables["variables"].to_pylist()}
    keys = [(row["variable"], row["unit"]) for row in CATALOG.tables["units"].to_pylist()]
    assert len(keys) == len(set(keys))
    for variable, _ in keys:
        assert (CATALOG.units[variable][0].name, CATALOG.units[variable][0].is_standard) == (
            standard_units[variable],
            True,
        )
    for row in CATALOG.tables["unit_evidence"].to_pylist():
        edges = [
            float(row[name]) for name in ("stay_lowest", "usual_lowest", "usual_highest", "stay_highest")
        ]
        assert edges == sorted(edges)
        assert (
            not row["cohort_stays"]
            or edges[1] <= float(row["cohort_lowest"]) < float(row["cohort_highest"]) <= edges[2]
        )


def test_unit_error_lists_every_plausible_unit(tmp_path):
    with pytest.raises(SepsisError, match=r"looks like µmol/L, not mg/dL.* also fit mg/L"):
        read_challenge(write_stays(tmp_path / "a.csv", "Bilirubin_total", [6] * 16))


def test_unit_check_accepts_one_outlier_of_two_values(tmp_path):
    text = create_challenge_text(2, Creatinine=1.25).replace("1.25|NaN", "110|NaN", 1)
    assert read_challenge(write_file(tmp_path / "a.psv", text))["Creatinine"].to_pylist() == [110, 1.25]


@pytest.fixture(scope="module", params=["physionet2019", "eicu-hourly"])
def real_stays(request, real_data):
    """A connection with the table `medians`. Reading checks the stays alone, by hospital and together."""
    connection = duckdb.connect(config={"threads": 1})
    connection.register("records", read_challenge(real_data / request.param))
    names = ", ".join(
        f"'{get_challenge_variables()[name]}': quantile_disc({name}, [0.5, 0.5000001])"
        for name in get_checked_columns()
    )
    connection.execute(
        f"""
        create table medians as
        unpivot (select stay_id, hospital, unnest({{{names}}}) from records group by stay_id, hospital)
        on columns(* exclude (stay_id, hospital)) into name variable value middle
        """
    )
    standard_units = [
        (row["variable"], row["unit"]) for row in CATALOG.tables["variables"].to_pylist() if row["unit"]
    ]
    connection.execute("create table standard_units (variable varchar, unit varchar)")
    connection.executemany("insert into standard_units values (?, ?)", standard_units)
    return connection


def find_real_mismatches(connection, group_size, variable=None, factor=1):
    """Mismatches in pseudo-random groups of each hospital's stays, with `variable` divided by `factor`."""
    stay_medians = connection.sql(
        """
        with groups as (
            select stay_id,
                hospital || row_number() over (partition by hospital order by md5(stay_id)) // $size as scope
            from (select distinct stay_id, hospital from medians)
        )
        select scope, variable, unit, false as is_stated,
            middle[1] / $factor as lower_median, middle[2] / $factor as upper_median
        from medians inner join groups using (stay_id) inner join standard_units using (variable)
        where variable = coalesce($variable, variable)
        """,
        params={"size": group_size, "variable": variable, "factor": float(factor)},
    ).to_arrow_table()
    mismatches = [
        each for each in find_unit_mismatches(stay_medians, CATALOG.create_rules()) if each["candidates"]
    ]
    return mismatches, set(stay_medians["scope"].unique().to_pylist())


@pytest.mark.parametrize("group_size", [5, 20, 100, 500])
def test_unit_rules_accept_random_groups_of_real_stays(real_stays, group_size):
    mismatches, scopes = find_real_mismatches(real_stays, group_size)
    assert scopes and mismatches == []


@pytest.mark.parametrize(
    ("variable", "unit"),
    [("creatinine", "mg/L"), ("bun", "mg/dL urea"), ("bilirubin", "mg/L"), ("magnesium", "mEq/L")],
)
def test_unit_rules_reject_real_hospitals_in_similar_unit(real_stays, variable, unit):
    [factor] = [each.factor for each in CATALOG.units[variable] if each.name == unit]
    mismatches, scopes = find_real_mismatches(real_stays, 10**6, variable, factor)
    assert {
        each["scope"] for each in mismatches if unit in [other["unit"] for other in each["candidates"]]
    } == scopes
