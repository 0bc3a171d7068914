"""Every common string of the full eICU release is decided. Lists without counts are taken whole."""

import csv
import re

import duckdb
import pytest

from sepsis_warehouse import warehouse
from sepsis_warehouse.ingest.dictionary import read_dictionary
from tests.support.eicu_tables import EicuTables

MINIMUM_COUNT = 50

# Labels that no rule reads. Any other label must be in dictionary/items.csv.
UNREAD_LABS = {
    "cell indices and differentials": (
        "^-|^MC|^MPV|^RBC|^RDW|^reticulocyte|^cd 4|^ESR|^haptoglobin|^PTT ratio|^protein [CS]"
    ),
    "fluids other than blood": "urin|CSF|^WBC's in",
    "drug levels": (
        " - (peak|random|trough)$|^(Acetaminophen|Carbamazepine|Cyclosporin|Digoxin"
        "|ethanol|Lidocaine|Lithium|NAPA"
        "|Phenobarbital|Phenytoin|Procainamide|salicylate|Tacrolimus|Theophylline)"
    ),
    "serology": "^(ANF|Clostridium|HIV|HSV|Legionella|RPR)",
    "hormones, lipids and vitamins": (
        "^(cortisol|free T4|prolactin|T3|T4|TSH|HDL|LDL|total chol|triglyc|folate|Vitamin)"
    ),
    "chemistry that is no variable": (
        "^(albumin|ALT|ammonia|amylase|BNP|CPK|CRP|Fe|ionized|LDH|lipase|myoglobin"
        "|prealbumin|serum|sodium|TIBC"
        "|total protein|transferrin|troponin - T|uric)"
    ),
    "notes on a gas": (
        "hemoglobin$|^(Device|LPM O2|Mode|O2 Content|Respiratory Rate|Site"
        "|Spontaneous Rate|Temperature|Total CO2"
        "|Vent Other)$"
    ),
}
UNREAD_RESPIRATORY_LABELS = {
    "a colon for the comma of a label that is read": "^(Inspiratory Pressure|Tidal Volume): |Servo:LTV",
    "alarms and backup settings": "Alarm|^A1|^Apnea|^Backup",
    "secondary settings": (
        "^Auto|Flow|^Insp |^Rise|Trigger|^Sigh|Slope|I:E|^Volume Guarantee|Heliox|INO$"
        "|^LPM O2|Humid|Moisture|Heater"
        "|TEMPERATURE|^Ventilator (Checks|Population|Type)|^Unit of"
    ),
    "readings beside the settings": (
        "Pt/Vent|Spont|Leak|Compliance|Resistance|Total|RSBI|^Measured Ve|^MVe|^TV/kg"
        "|^Trapped|^Unable|^RR|^DABP"
    ),
    "vital signs that the chart has too": "^HR|^SaO2|^PULSE OX|^VS RESP|^E[Tt]CO2|^End Tidal",
    "care and examination": (
        "Tube|^ETT|^Secured|at [Ll]ip|^Trache|^Airway|Sound|^Cough|^Sputum|^Suction"
        "|Care|^Head of|^HOB|^DVT|^Skin"
        "|^Patient Position|Phase|^Type of|Status$"
    ),
    "weaning and sedation": "Wean|^Sedation|^Wake|^WUA|^SBT|ARDS",
}


@pytest.fixture(scope="module")
def read_strings(reference_dir):
    def read_column(name, column, count_column=None):
        with (reference_dir / "eicu-vocabularies" / f"{name}.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        strings = [
            row[column] for row in rows if not count_column or float(row[count_column] or 0) >= MINIMUM_COUNT
        ]
        assert strings
        return strings

    return read_column


@pytest.fixture(scope="module")
def connection(read_strings, tmp_path_factory):
    """A warehouse of one stay that has every string."""
    tables = EicuTables()
    stay = tables.add_stay("every string")
    for route in read_strings("routes", "routeadmin", "orders"):
        stay.add_order(1, "vancomycin", route=route)
    for drug in read_strings("drug_names", "drugname", "share_times_200859"):
        stay.add_order(1, drug, frequency="Once")
    for name in ("nurse_oxygen_devices", "respiratory_oxygen_devices"):
        for device in read_strings(name, "text"):
            stay.add_charting(1, "O2 Admin Device", "O2 Admin Device", device)
    for site in read_strings("culture_sites", "culturesite"):
        for organism in read_strings("organisms", "organism"):
            stay.add_row("microlab", culturetakenoffset=60, culturesite=site, organism=organism)
    for drug in read_strings("pressor_names", "drugname"):
        stay.add_infusion(drug, 0.05)
    for index, path in enumerate(read_strings("urine_paths", "cellpath")):
        stay.add_flowsheet([index * 24], path.split("|")[-1], 100)
    for index, path in enumerate(read_strings("intakeoutput_paths", "cellpath")):
        stay.add_row(
            "intakeoutput", intakeoutputoffset=-1 - index * 1440, cellpath=path,
            celllabel=path.split("|")[-1], cellvaluenumeric=50,
        )  # fmt: skip
    directory = tmp_path_factory.mktemp("vocabularies")
    tables.write_files(directory)
    warehouse.build(directory / "strings.duckdb", eicu=directory, only="labels")
    with duckdb.connect(directory / "strings.duckdb", read_only=True) as opened:
        yield opened


@pytest.mark.parametrize(
    ("name", "column", "table", "unread"),
    [
        ("lab_names", "labname", "lab", UNREAD_LABS),
        ("respiratory_labels", "respchartvaluelabel", "respiratorycharting", UNREAD_RESPIRATORY_LABELS),
    ],
)
def test_label_is_read_or_listed_as_unread(read_strings, name, column, table, unread):
    items = read_dictionary()["items"].to_pylist()
    mapped = {
        row["item_id"] for row in items if row["release"] == "eicu" and table in row["source_table"].split()
    }
    pattern = "|".join(unread.values())
    assert [
        label for label in read_strings(name, column) if label not in mapped and not re.search(pattern, label)
    ] == []


@pytest.mark.slow
def test_no_value_is_unknown_to_the_dictionary(connection):
    query = (
        "select variable, reason from eicu.data_quality where action = 'unknown' and variable <> 'rate_unit'"
    )
    assert connection.sql(query).fetchall() == []


@pytest.mark.slow
def test_every_pressor_name_is_recognised(connection, read_strings):
    query = "select count(*) from clinical.int_pressor_orders where dropped_because is null"
    assert connection.sql(query).fetchall() == [(len(read_strings("pressor_names", "drugname")),)]


@pytest.mark.slow
def test_only_units_that_cannot_be_a_dose_of_their_drug_are_unknown(connection):
    query = (
        "select distinct drug = 'vasopressin', rate_unit like 'units%'"
        " from clinical.int_pressor_orders where is_unit_unknown"
    )
    # Vasopressin by mass or per kg, and norepinephrine in units.
    assert set(connection.sql(query).fetchall()) == {(True, False), (True, True), (False, True)}


@pytest.mark.slow
def test_every_urine_label_is_a_volume_or_an_unmeasured_void(connection):
    query = "select celllabel, variable from staging.stg_eicu_intake_output where amount = 100"
    variables = dict(connection.sql(query).fetchall())
    unmeasured = {label for label in variables if re.search("inc|unmeas|diaper", label.lower())}
    assert {variables.pop(label) for label in unmeasured} == {"unmeasured_urine"}
    # A running total would count its entries twice.
    assert variables.pop("Adjusted total UO NOC end shift") is None
    assert {label for label, variable in variables.items() if variable != "urine_output"} == set()


@pytest.mark.slow
def test_only_dialysis_labels_show_dialysis(connection):
    query = (
        "select celllabel from staging.stg_eicu_intake_output where variable = 'renal_replacement_setting'"
    )
    assert {label for (label,) in connection.sql(query).fetchall()} == {
        "In", "Out", "HemodialysisOut", "Hemodialysis Intake (mL)", "Hemofiltration",
        "Actual Patient Fluid Removal",
    }  # fmt: skip
