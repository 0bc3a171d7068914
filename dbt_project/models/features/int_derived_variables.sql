-- One row per row of int_spaced_hours, with the variables of dictionary/derived_variables.csv.
-- VARIABLE_carried is the latest value of the past day, and VARIABLE_before the same without this hour.
-- A score gives no points for what is missing. An event is 1 when it happens, else NULL.
{{ config(materialized='recorded_view') }}

{% set organ_variables = ['platelets', 'bilirubin', 'creatinine', 'spo2', 'fio2'] %}
{% set bedside_variables = ['heart_rate', 'respiratory_rate', 'temperature', 'systolic_pressure', 'mean_arterial_pressure', 'gcs', 'paco2', 'wbc'] %}
{% set step_variables = get_planned_features() | selectattr('statistic', 'eq', 'step') | map(attribute='variable') | list %}

with carried as (
    select
        {%- for name in organ_variables + bedside_variables %}
        {{ last_non_null(name, 'past_day') }} as {{ name }}_carried,
        {%- endfor %}
        {%- for name in (organ_variables + ['ph', 'lactate'] + step_variables) | unique %}
        {{ last_non_null(name, 'earlier') }} as {{ name }}_before,
        {%- endfor %}
        *
    from {{ ref('int_spaced_hours') }}
    window
        past_day as ({{ hours_back(24, 'current row') }}),
        earlier as ({{ hours_back(24, '1 preceding') }})
)

select
    *,
    hour as icu_hours,
    hour - hospital_admission_hour as hospital_hours,
    case when is_medical_icu is null then 0 else 1 end as is_unit_known,
    heart_rate / nullif(systolic_pressure, 0) as shock_index,

    -- Hourly files have no SOFA of their own, and allow only four of its parts.
    coalesce(
        sofa_as_known, {{ score_labs('carried') }} + coalesce({{ sofa_pressure('mean_arterial_pressure_carried') }}, 0)
    ) as sofa,
    {{ score_labs('carried') }} + {{ score_oxygenation('carried') }} as organ_score,
    nullif(greatest({{ score_labs('carried') }} - {{ score_labs('before') }}, 0), 0) as lab_points_added,
    nullif(greatest({{ score_oxygenation('carried') }} - {{ score_oxygenation('before') }}, 0), 0) as oxygen_points_added,
    {{ qsofa('respiratory_rate_carried', 'systolic_pressure_carried', 'gcs_carried') }} as qsofa,
    {{ sirs('temperature_carried', 'heart_rate_carried', 'respiratory_rate_carried', 'paco2_carried', 'wbc_carried') }} as sirs,

    -- The National Early Warning Score (Royal College of Physicians 2012), less its item on consciousness.
    (
        case when heart_rate_carried >= 131 then 3 when heart_rate_carried >= 111 then 2 when heart_rate_carried >= 91 then 1 else 0 end
        + case when heart_rate_carried < 41 then 3 when heart_rate_carried < 51 then 1 else 0 end
        + case when respiratory_rate_carried >= 25 then 3 when respiratory_rate_carried >= 21 then 2 else 0 end
        + case when respiratory_rate_carried < 9 then 3 when respiratory_rate_carried < 12 then 1 else 0 end
        + case when temperature_carried >= 39.1 then 2 when temperature_carried >= 38.1 then 1 else 0 end
        + case when temperature_carried < 35.1 then 3 when temperature_carried < 36.1 then 1 else 0 end
        + case when systolic_pressure_carried >= 220 then 3 else 0 end
        + case when systolic_pressure_carried < 91 then 3 when systolic_pressure_carried < 101 then 2 when systolic_pressure_carried < 111 then 1 else 0 end
        + case when spo2_carried < 92 then 3 when spo2_carried < 94 then 2 when spo2_carried < 96 then 1 else 0 end
        + case when fio2_carried >= 0.22 then 2 else 0 end
    ) as news,

    -- Glucose is mostly taken at the bedside.
    nullif(
        {%- for row in get_hourly_variables(has_events=true) if row['kind'] == 'lab' and row['variable'] != 'glucose' %}
        {{ '+' if not loop.first }} case when {{ row['variable'] }} is null then 0 else 1 end
        {%- endfor %},
        0
    ) as lab_results,
    case when fio2 is not null or etco2 is not null then 1 end as respiratory_support,
    case when temperature > 38 then 1 end as fever,
    case when fio2 > fio2_before then 1 end as oxygen_raised,
    case when ph is not null and ph_before is null then 1 end as new_blood_gas,
    case when lactate is not null and lactate_before is null then 1 end as new_lactate
from carried
