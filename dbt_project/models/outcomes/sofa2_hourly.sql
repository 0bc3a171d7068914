-- One row per stay and ICU hour: SOFA-2 (Ranzani et al. 2025). Each organ scores its worst of the last 24 hours.
-- What was never measured scores 0. With no measurement in 24 hours the last one is carried forward, but an oxygen ratio only while
-- oxygen is given. Renal replacement scores for 72 hours, which spans the time between sessions.
with hours as (
    select
        grid.stay_key,
        grid.hour,
        readings.brain,
        readings.pao2,
        readings.spo2,
        readings.pressure,
        readings.liver,
        readings.creatinine,
        readings.hemostasis,
        readings.potassium,
        readings.ph,
        readings.bicarbonate,
        respiratory.level as respiratory_level,
        pressors.sofa2_points as pressor_points,
        urine.stage as urine_points,
        urine.rate_6h as urine_rate,
        therapies.is_on_renal_replacement,
        therapies.is_on_ecmo,
        therapies.is_on_circulatory_support
    from {{ ref('int_stay_hours') }} as grid
    left join {{ ref('int_sofa2_readings') }} as readings on grid.stay_key = readings.stay_key and grid.hour = readings.hour
    left join {{ ref('int_respiratory_hours') }} as respiratory on grid.stay_key = respiratory.stay_key and grid.hour = respiratory.hour
    left join {{ ref('int_pressor_hours') }} as pressors on grid.stay_key = pressors.stay_key and grid.hour = pressors.hour
    left join {{ ref('int_urine_stages') }} as urine on grid.stay_key = urine.stay_key and grid.hour = urine.hour
    left join {{ ref('int_therapy_hours') }} as therapies on grid.stay_key = therapies.stay_key and grid.hour = therapies.hour
),

rolling_worst as (
    select
        stay_key,
        hour,
        {%- for part in ['brain', 'pressure', 'liver', 'creatinine', 'hemostasis'] %}
        coalesce(max({{ part }}) over previous_24_hours, {{ last_non_null(part, 'cumulative') }}, 0) as {{ part }},
        {%- endfor %}
        coalesce(
            max(pao2) over previous_24_hours,
            max(spo2) over previous_24_hours,
            case when respiratory_level > 0 then {{ last_non_null('coalesce(pao2, spo2)', 'cumulative') }} end,
            0
        ) as oxygen,
        max(pressor_points) over previous_24_hours as pressor_points,
        max(urine_points) over previous_24_hours as urine_points,
        min(urine_rate) over previous_24_hours < 0.3 as is_oliguric,
        max(potassium) over previous_24_hours >= 6 or (min(ph) over previous_24_hours <= 7.2 and min(bicarbonate) over previous_24_hours <= 12) as has_metabolic_indication,
        max(case when is_on_renal_replacement then hour end) over cumulative > hour - 72 as has_renal_replacement,
        max(is_on_ecmo) over previous_24_hours as has_ecmo,
        max(is_on_circulatory_support) over previous_24_hours as has_circulatory_support
    from hours
    window
        previous_24_hours as {{ last_24_hours() }},
        cumulative as (partition by stay_key order by hour rows between unbounded preceding and current row)
),

organ_points as (
    select
        stay_key,
        hour,
        brain,
        case when has_ecmo then 4 else oxygen end as respiration,
        case when has_circulatory_support then 4 else coalesce(pressor_points, pressure) end as cardiovascular,
        liver,
        case
            when has_renal_replacement or (has_metabolic_indication and (creatinine > 0 or is_oliguric)) then 4
            else greatest(creatinine, urine_points)
        end as kidney,
        hemostasis
    from rolling_worst
    where hour >= 0
)

select
    *,
    brain + respiration + cardiovascular + liver + kidney + hemostasis as sofa2
from organ_points
