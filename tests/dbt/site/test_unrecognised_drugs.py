"""An extract of antibiotics alone, whose names and routes nobody has mapped."""

import pytest

from sepsis_warehouse.warehouse import build, connect

pytestmark = pytest.mark.slow

PATIENTS = range(20)
FILES = {
    "stays": "stay_id,patient_id,icu_in_at,icu_out_at,age_years,sex\n"
    + "".join(f"s{n},p{n},2024-03-01 22:00,2024-03-04 10:00,70,F\n" for n in PATIENTS),
    "events": "patient_id,measured_at,code,value\n"
    + "".join(f"p{n},2024-03-01 23:00,HF,80\n" for n in PATIENTS),
    "medications": "patient_id,started_at,drug,route\n"
    + "".join(f"p{n},2024-03-01 23:00,Hausmarke 7,IV\n" for n in PATIENTS),
    "codes": "code,variable,kind\nHF,heart_rate,\n",
}
ROUTES = {
    "counts": "i.v.|I. V.|intraveineuse|IV directe|endovenosa|EV|intravenös|intraveneus|dożylnie|"
    "Perfusor|Kurzinfusion|sous-cutanée|IV after dialysis|per os|p.o.|voie orale|doustnie|Magensonde|"
    "sonda nasogástrica|",
    "not by a systemic route": "topisch|voie cutanée|oftálmica|inhalativ|Intraventricular|"
    "intrathécale|IV lock|rektal",
    "an undecided route": "Weg 4|внутривенно|OS|NS|MISC",
}


@pytest.fixture(scope="module")
def query_build(tmp_path_factory):
    directory = tmp_path_factory.mktemp("drugs")

    def build_and_query(query, **changes):
        for name, text in (FILES | changes).items():
            (directory / f"{name}.csv").write_text(text, encoding="utf-8")
        options = {"require_medication_records": False, "cultures": "none"}
        result = build(directory / "w.duckdb", site=directory, options=options, only="labels")
        with connect(result.db) as connection:
            return connection.execute(query).fetchall()

    return build_and_query


def test_labels_are_null_until_an_antibiotic_is_recognised(query_build):
    query = "select distinct is_sepsis from site.sepsis3"
    assert query_build(query) == [(None,)]
    assert query_build(query, codes=FILES["codes"] + "Hausmarke 7,vancomycin,drug\n") == [(False,)]


def test_a_record_is_undecided_only_if_it_could_be_a_systemic_dose(query_build):
    expected = {
        ("Meronem", route): result for result, routes in ROUTES.items() for route in routes.split("|")
    }
    expected |= {
        ("Hausmarke 7", "IV"): "an undecided drug name",
        ("Hausmarke 7", "topical"): "not by a systemic route",
        ("Metronidazol 0,5%", "IV"): "counts",
        ("Metronidazol 0,5%", ""): "no route",
    }
    rows = [*expected, ("Hausmarke 8", "IV")]
    records = query_build(
        """
        select drug, coalesce(route, ''), coalesce(dropped_because, 'counts'), is_undecided
        from clinical.int_antibiotic_records
        """,
        medications="patient_id,started_at,drug,route\n"
        + "".join(f'p0,2024-03-01 23:00,"{drug}",{route}\n' for drug, route in rows),
        codes=FILES["codes"] + "Hausmarke 8,other,drug\n",
    )
    assert {(drug, route): result for drug, route, result, _ in records} == expected
    assert {result for *_, result, is_undecided in records if is_undecided} == {
        "an undecided drug name",
        "an undecided route",
        "no route",
    }
