-- One row per stay and record type that it has, in the ICU or shortly before. `first_at` is NULL if none begins in the ICU.
-- Medications and cultures are taken from three days before admission, and cultures until a day after the stay, as they can pair.
{% set variables_by_record_type = {
    'vital_signs': [
        'heart_rate', 'spo2', 'temperature', 'respiratory_rate', 'systolic_pressure', 'mean_arterial_pressure', 'diastolic_pressure'
    ],
    'sofa_labs': ['platelets', 'bilirubin', 'creatinine'],
    'mean_arterial_pressure': ['mean_arterial_pressure'],
    'gcs': ['gcs', 'gcs_eye', 'gcs_verbal', 'gcs_motor'],
    'platelets': ['platelets'],
    'creatinine': ['creatinine'],
    'bilirubin': ['bilirubin'],
    'urine': ['urine_output'],
    'lactate': ['lactate'],
    'fio2': ['fio2'],
} %}

with stays as (
    select * from {{ ref('int_stays') }}
),

variables as (
    select
        stay_key,
        variable,
        min(case when hour >= 0 then measured_at end) as first_at,
        min(value) as lowest_value,
        max(value) as highest_value
    from {{ ref('int_stay_events') }}
    where value is not null and variable in ('{{ variables_by_record_type.values() | sum(start=[]) | unique | join("', '") }}')
    group by stay_key, variable
),

patient_records as (
    select patient_key, 'medications' as record_type, started_at, greatest(started_at, ended_at) as ended_at from {{ ref('core_medications') }}
    union all
    select patient_key, 'antibiotics' as record_type, started_at, ended_at from {{ ref('int_antibiotic_records') }}
    where dropped_because is null
    union all
    select patient_key, 'antibiotic_treatments' as record_type, started_at, started_at as ended_at from {{ ref('int_antibiotic_courses') }}
    where treatment_hours >= 24
    union all
    select
        cultures.patient_key,
        types.record_type,
        cultures.taken_at as started_at,
        cultures.taken_at + case when cultures.is_timed then 0 else 24 end * interval '1' hour as ended_at
    from {{ ref('int_cultures') }} as cultures
    inner join (values ('cultures'), ('negative_cultures')) as types (record_type)
        on types.record_type = 'cultures' or not coalesce(cultures.is_positive, false)
),

records as (
    select variables.stay_key, types.record_type, variables.first_at, variables.lowest_value, variables.highest_value
    from variables
    inner join (
        values
        {%- for record_type, names in variables_by_record_type.items() %}
        {% for name in names %}('{{ record_type }}', '{{ name }}'){{ ', ' if not loop.last }}{% endfor %}{{ ',' if not loop.last }}
        {%- endfor %}
    ) as types (record_type, variable) on variables.variable = types.variable
    union all
    select
        stay_key,
        'blood_gases' as record_type,
        case when hour >= 0 then measured_at end as first_at,
        pao2_fio2_ratio as lowest_value,
        null as highest_value
    from {{ ref('int_blood_gases') }}
    where pao2_fio2_ratio is not null
    union all
    select stay_key, 'ventilation' as record_type, measured_at as first_at, null as lowest_value, null as highest_value
    from {{ ref('int_ventilation') }}
    where is_ventilated
    union all
    select rates.stay_key, 'vasopressors' as record_type, rates.started_at as first_at, null as lowest_value, null as highest_value
    from {{ ref('int_pressor_rates') }} as rates
    inner join {{ source('dictionary', 'pressors') }} as pressors on rates.drug = pressors.drug
    where pressors.is_vasopressor
    union all
    select
        stays.stay_key,
        patient_records.record_type,
        case
            when patient_records.started_at between stays.icu_in_at and stays.ended_at then patient_records.started_at
        end as first_at,
        null as lowest_value,
        null as highest_value
    from stays
    inner join patient_records on stays.patient_key = patient_records.patient_key
    where patient_records.ended_at >= stays.icu_in_at - interval '72' hour and patient_records.started_at <= stays.ended_at + interval '24' hour
    union all
    select stay_key, 'diagnoses' as record_type, icu_in_at as first_at, null as lowest_value, null as highest_value
    from stays
    where admission_key in (select diagnoses.admission_key from {{ ref('core_diagnoses') }} as diagnoses)
)

select
    stay_key,
    record_type,
    min(first_at) as first_at,
    min(lowest_value) as lowest_value,
    max(highest_value) as highest_value
from records
group by stay_key, record_type
