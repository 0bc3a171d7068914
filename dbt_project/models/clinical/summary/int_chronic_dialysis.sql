-- One row per ICU stay whose diagnoses are known: whether the patient has end-stage renal disease or depends on dialysis.
{{ config(materialized='ephemeral') }}

with admissions as (
    select
        admission_key,
        max(
            regexp_extract(icd_code, '^(5856|V451|V560|V568)', 0) <> '' and icd_version = 9
            or regexp_extract(icd_code, '^(N186|Z992|Z9115|Z49[123])', 0) <> '' and icd_version = 10
        ) as is_chronic_dialysis
    from {{ ref('core_diagnoses') }}
    group by admission_key
)

select stays.stay_key, admissions.is_chronic_dialysis
from {{ ref('int_stays') }} as stays
inner join admissions on stays.admission_key = admissions.admission_key
