"""The MIMIC-IV demo, rewritten as an extract with other codes and SI units."""

from sepsis_warehouse import warehouse
from sepsis_warehouse.ingest.dictionary import read_dictionary
from sepsis_warehouse.ingest.extract.code_map import get_known_variables
from tests.support.clinical_views import create_clinical_views

SI_UNITS = """
    values ('creatinine', 'umol/L', 88.4), ('bilirubin', 'µmol/l', 17.1), ('platelets', '10^9/L', 1),
        ('pao2', 'kPa', 101.325 / 760), ('paco2', 'kPa', 101.325 / 760), ('fio2', '%', 100),
        ('gas_fio2', '%', 100), ('urine_output', 'L', 0.001), ('hemoglobin', 'g/L', 10),
        ('glucose', 'mmol/L', 1 / 18.016)
"""
TABLES = {
    "stays": """
        select 'S' || stay_id as stay_id, 'P' || patient_id as patient_id,
            'A' || admission_id as admission_id, icu_in_at, icu_out_at, age_years,
            if(is_male, 'Male', 'Female') as sex, hospital_in_at, hospital_out_at, died_at,
            care_unit as unit
        from mimic.stays
    """,
    "events": """
        select 'P' || patient_id as patient_id, measured_at, known_at, 'L-' || reverse(code) as code,
            coalesce((value * coalesce(factor, 1))::varchar, charted_text) as value
        from exported left join si using (variable)
    """,
    "codes": """
        select distinct 'L-' || reverse(code) as code, variable, unit
        from exported left join si using (variable)
        union select 'L-ebut', 'intubated', null
    """,
    "medications": """
        select 'P' || patient_id as patient_id, started_at, ended_at, drug, coalesce(route, 'IV') as route,
            null::double as rate, null as rate_unit
        from int_antibiotic_records where dropped_because is null
        union all by name
        select 'P' || patient_key % 1000000000000000 as patient_id, started_at, drug, route
        from core.medications
        where drug not in (select drug from int_drug_names)
            -- An order for a vasopressor need not have been given.
            and not regexp_matches(lower(drug), 'ephrine|dopamine|dobutamine|vasopressin')
        union all by name
        select 'P' || patient_id as patient_id, started_at, ended_at, upper(drug) as drug, 'IV' as route,
            rate_mcg_kg_min * 60 as rate, 'µg/kg/h' as rate_unit
        from int_pressor_rates inner join mimic.stays using (stay_id)
    """,
    "cultures": """
        select 'P' || patient_id as patient_id, specimen, is_positive,
            if(is_timed, taken_at::varchar, taken_at::date::varchar) as taken_at
        from int_cultures where kind <> 'other'
    """,
}
# An extract's gases are arterial, and its variable `intubated` takes the place of MIMIC's words for a tube.
EXPORTED = """
    select patient_id, measured_at, known_at, code, variable,
        if(variable in ('oxygen_device', 'ventilator_mode'), null, value) as value, charted_text
    from int_events
    where
        dropped_because is null and variable in (select unnest($known))
        and (
            variable not in ('pao2', 'paco2', 'sao2', 'gas_fio2')
            or sample_id in (select sample_id from int_events where charted_text = 'ART.')
        )
    union all
    select patient_id, measured_at, known_at, 'tube', 'intubated', null,
        (charted_text = 'No Response-ETT')::varchar
    from int_events where variable = 'gcs_verbal'
"""


def write_mimic_extract(db, directory):
    with warehouse.connect(db) as connection:
        create_clinical_views(connection)
        connection.execute(f"create temp table si as from ({SI_UNITS}) as units (variable, unit, factor)")
        known = {"known": get_known_variables(read_dictionary())}
        connection.execute(f"create temp table exported as {EXPORTED}", known)
        for name, query in TABLES.items():
            connection.sql(query).order("all").df().to_csv(directory / f"{name}.csv", index=False)
    return directory
