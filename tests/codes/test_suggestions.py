import pytest

from sepsis_warehouse.codes.suggestions import VariableSuggester
from sepsis_warehouse.ingest.dictionary import read_dictionary


@pytest.fixture(scope="module")
def suggester():
    return VariableSuggester(read_dictionary())


@pytest.mark.parametrize(
    ("code", "unit", "median", "expected"),
    [
        ("Créatinine sérique", "µmol/L", 90, "creatinine"),
        ("S-Kreatinin", "mg/dl", 1.1, "creatinine"),
        ("Creatinine (umol/L)", None, 90, "creatinine"),
        ("2160-0", None, 1.1, "creatinine"),
        ("Bilirubin gesamt", "µmol/l", 12, "bilirubin"),
        ("Bilirubin, direct", "mg/dL", 0.3, "direct_bilirubin"),
        ("pO2 (arterial)", "kPa", 12, "pao2"),
        ("PaO₂", "mmHg", 90, "pao2"),
        ("RR systolisch", "mmHg", 120, "systolic_pressure"),
        ("RR", None, 18, "respiratory_rate"),
        ("Non Invasive Blood Pressure mean", "mmHg", 75, "mean_arterial_pressure"),
        ("Heart rate (HR)", None, 80, "heart_rate"),
        ("Platelet count", "10^9/L", 200, "platelets"),
        ("GCS - Motor Response", None, 6, "gcs_motor"),
        ("Blood urea nitrogen", "mg/dL", 20, "bun"),
        ("Beatmung", None, None, "ventilated"),
    ],
)
def test_suggest_variable_matches_words_unit_and_median(suggester, code, unit, median, expected):
    assert suggester.suggest_variable(code, [unit] if unit else [], median) == expected


@pytest.mark.parametrize(
    ("code", "unit", "median"),
    [
        ("pO2 venous", "mmHg", 40),
        ("pO2", "mmHg", 60),
        ("pO2 gemischtvenös", "mmHg", 40),
        ("PaO2/FiO2", "mmHg", 250),
        ("Urine creatinine", "mmol/L", 0.9),
        ("Kreatinin i.U.", "mg/dL", 15),
        ("Creatinine (urine)", None, 15),
        ("Creatinine clearance", None, 80),
        ("Urea", "mg/dL", 40),
        ("Harnstoff", "mg/dL", 40),
        ("Bilirubin indirect", "mg/dL", 0.5),
        ("Lactate dehydrogenase", None, 3),
        ("CSF glucose", "mg/dL", 60),
        ("Heart rate alarm high", None, 120),
        ("MAP target", "mmHg", 65),
        ("Mean airway pressure", None, 40),
        ("PA systolic", "mmHg", 55),
        ("SOFA platelets score", None, 2),
        ("Immature platelet fraction", None, 6),
        ("Urine output 24h", "mL", 1500),
        ("Ideal body weight", "kg", 70),
        ("GCS (motor) target", None, 6),
        ("Base deficit", "mmol/L", 3),
        # Ionised calcium, pulmonary artery pressure and atrial fibrillation, which only the values show.
        ("Calcium", "mmol/L", 1.15),
        ("PAD", "mmHg", 14),
        ("AF", None, None),
        ("Ventilation", "L/min", 8),
    ],
)
def test_suggest_variable_returns_none_for_ambiguous_code(suggester, code, unit, median):
    assert suggester.suggest_variable(code, [unit] if unit else [], median) is None
