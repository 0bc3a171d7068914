-- One row per patient id as any table writes it, with the number of the ICU patient that it names.
-- An id that is in no stay is matched without case, punctuation, leading zeros and a trailing .0, or else by its digits
-- where one of the two ids is a bare number. A match must be unique.
-- An id that still matches none is another patient's if it has vital signs and medications, or if such ids outnumber the
-- ICU's patients, as in an export of a whole hospital. Otherwise it is unidentified: it may be any ICU patient's.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

with id_occurrences as (
    select patient_id, true as has_stay, false as has_vital_signs, false as has_medications from {{ source('site', 'stays') }}
    union distinct
    select patient_id, false as has_stay, coalesce(variable = 'heart_rate', false) as has_vital_signs, false as has_medications
    from {{ source('site', 'events') }}
    union distinct
    select patient_id, false as has_stay, false as has_vital_signs, true as has_medications from {{ source('site', 'medications') }}
    union distinct
    select patient_id, false as has_stay, false as has_vital_signs, false as has_medications from {{ source('site', 'cultures') }}
),

ids as (
    select
        patient_id,
        max(has_stay) as has_stay,
        max(has_vital_signs) and max(has_medications) as has_own_chart,
        regexp_extract({{ normalize_text("regexp_replace(patient_id, '[.,]0+$', '')") }}, '^0*(.+)$', 1) as normalized_id
    from id_occurrences
    group by patient_id
),

numbered_ids as (
    select
        *,
        nullif(regexp_extract(normalized_id, '^[a-z]*0*([0-9]+)$', 1), '') as digits,
        case when has_stay then cast(row_number() over (partition by has_stay order by patient_id nulls last) as bigint) end as patient_number
    from ids
),

unique_normalized_ids as (
    select normalized_id, case when count(*) = 1 then min(patient_number) end as patient_number
    from numbered_ids
    where has_stay
    group by normalized_id
),

unique_digits as (
    select digits, min(patient_number) as patient_number, min(normalized_id) = digits as is_bare_number
    from numbered_ids
    where has_stay
    group by digits
    having count(*) = 1
),

matched as (
    select
        numbered_ids.patient_id,
        numbered_ids.has_stay,
        numbered_ids.has_own_chart,
        coalesce(numbered_ids.patient_number, unique_normalized_ids.patient_number, unique_digits.patient_number) as patient_number
    from numbered_ids
    left join unique_normalized_ids on numbered_ids.normalized_id = unique_normalized_ids.normalized_id
    left join unique_digits
        on numbered_ids.digits = unique_digits.digits and (unique_digits.is_bare_number or numbered_ids.normalized_id = numbered_ids.digits)
)

select
    patient_id,
    patient_number,
    patient_number is not null and not has_stay as is_other_form,
    patient_number is null and (
        has_own_chart
        or count(case when patient_number is null and not has_own_chart then 1 end) over () > count(case when has_stay then 1 end) over ()
    ) as is_other_patient
from matched
