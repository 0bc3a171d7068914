-- One row per stay and hour with a measurement that SOFA-2 reads: the hour's worst points for each.
-- Intubation is the proxy for sedation: the last assessment before it counts, or 0 points if there was none.
-- An SpO2 under 98% is divided by the last FiO2 within 4 hours. Support is high-flow oxygen or ventilation in that hour.
{{ config(materialized='ephemeral') }}

with oxygen as (
    select
        stay_key,
        hour,
        measured_at,
        min(case when variable = 'spo2' then value end) as spo2,
        max(case when variable = 'fio2' then value end) as fio2
    from {{ ref('int_stay_events') }}
    where variable in ('spo2', 'fio2') and (variable = 'fio2' or value < 98)
    group by stay_key, hour, measured_at
),

readings as (
    select stay_key, hour, variable, value from {{ ref('int_organ_readings') }}
    union all
    select stay_key, hour, variable, value from {{ ref('int_stay_events') }}
    where variable in ('mean_arterial_pressure', 'potassium', 'ph', 'bicarbonate')
    union all
    select
        stay_key,
        hour,
        'spo2_ratio' as variable,
        case
            when max(case when fio2 is not null then measured_at end) over cumulative >= measured_at - interval '4' hour
                then {{ round_float_error('spo2 / nullif(' ~ last_non_null('fio2', 'cumulative') ~ ', 0)') }}
        end as value
    from oxygen
    window cumulative as (partition by stay_key order by measured_at rows between unbounded preceding and current row)
    union all
    select
        stay_key,
        hour,
        'brain_points' as variable,
        coalesce({{ last_non_null(
            'case when not is_intubated then coalesce(' ~ sofa2_motor('motor_alone') ~ ', ' ~ sofa2_gcs('charted_gcs') ~ ') end', 'cumulative'
        ) }}, 0) as value
    from {{ ref('int_gcs') }}
    window cumulative as (partition by stay_key order by measured_at rows between unbounded preceding and current row)
),

worst_values as (
    select
        stay_key,
        hour,
        min(case when variable in ('ventilated_ratio', 'unventilated_ratio') then value end) as pao2_ratio,
        {%- for variable in ['spo2_ratio', 'mean_arterial_pressure', 'platelets', 'ph', 'bicarbonate'] %}
        min(case when variable = '{{ variable }}' then value end) as {{ variable }},
        {%- endfor %}
        {%- for variable in ['brain_points', 'bilirubin', 'creatinine', 'potassium'] %}
        max(case when variable = '{{ variable }}' then value end) as {{ variable }}{{ ',' if not loop.last }}
        {%- endfor %}
    from readings
    group by stay_key, hour
)

select
    worst_values.stay_key,
    worst_values.hour,
    worst_values.potassium,
    worst_values.ph,
    worst_values.bicarbonate,
    cast(worst_values.brain_points as integer) as brain,
    {{ sofa2_pao2('worst_values.pao2_ratio', 'respiratory.level >= 2') }} as pao2,
    {{ sofa2_spo2('worst_values.spo2_ratio', 'respiratory.level >= 2') }} as spo2,
    {{ sofa_pressure('worst_values.mean_arterial_pressure') }} as pressure,
    {{ sofa2_liver('worst_values.bilirubin') }} as liver,
    {{ sofa2_creatinine('worst_values.creatinine') }} as creatinine,
    {{ sofa2_hemostasis('worst_values.platelets') }} as hemostasis
from worst_values
left join {{ ref('int_respiratory_hours') }} as respiratory on worst_values.stay_key = respiratory.stay_key and worst_values.hour = respiratory.hour
