-- One row per stay and record type that the stay is expected to have, according to record_types.csv, and whether it has one in the ICU.
-- That is NULL if it has one only from outside the ICU, which says nothing of its unit. Nothing is expected of a step-down stay.
-- `observed_at` is the time of the first record, or when one was expected.
with stays as (
    select
        stays.*,
        {{ hours_between('stays.icu_in_at', 'stays.ended_at') }} as stay_hours,
        options.require_medication_records
    from {{ ref('int_stay_strata') }} as stays
    inner join {{ select_options(['require_medication_records']) }} as options on stays.source = options.source
    where not stays.is_step_down and stays.icu_in_at is not null
),

conditions as (
    select
        stay_key,
        max(record_type = 'medications') as has_medications,
        min(case when record_type = 'antibiotic_treatments' then first_at end) as treated_at,
        min(case when record_type = 'cultures' then first_at end) as cultured_at,
        max(record_type = 'ventilation' or (record_type = 'fio2' and highest_value > 0.21)) as has_oxygen,
        max(record_type = 'blood_gases' and lowest_value < 200) as is_hypoxaemic,
        max(record_type = 'mean_arterial_pressure' and lowest_value < 65) as is_hypotensive,
        max(record_type = 'vasopressors') as has_vasopressor
    from {{ ref('int_stay_records') }}
    group by stay_key
)

select
    stays.source,
    stays.hospital,
    stays.care_unit,
    stays.month_start,
    stays.stay_key,
    stays.icu_in_at,
    types.record_type,
    case when records.first_at is not null then true when records.stay_key is null then false end as is_recorded,
    greatest(stays.icu_in_at, coalesce(
        records.first_at,
        case types.record_type when 'cultures' then conditions.treated_at when 'negative_cultures' then conditions.cultured_at end
    )) as observed_at
from stays
cross join {{ source('dictionary', 'record_types') }} as types
left join conditions on stays.stay_key = conditions.stay_key
left join {{ ref('int_stay_records') }} as records on stays.stay_key = records.stay_key and types.record_type = records.record_type
where
    case types.record_type
        when 'vital_signs' then true
        when 'diagnoses' then true
        when 'medications' then stays.stay_hours >= 12 and stays.require_medication_records
        when 'antibiotics' then stays.stay_hours >= 24 and (conditions.has_medications or not stays.require_medication_records)
        when 'cultures' then conditions.treated_at is not null
        when 'negative_cultures' then conditions.cultured_at is not null
        when 'blood_gases' then conditions.has_oxygen or records.stay_key is not null
        when 'ventilation' then conditions.is_hypoxaemic or records.stay_key is not null
        when 'vasopressors' then conditions.is_hypotensive or records.stay_key is not null
        when 'lactate' then conditions.has_vasopressor
        else stays.stay_hours >= 12
    end
