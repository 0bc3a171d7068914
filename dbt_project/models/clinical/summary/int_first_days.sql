-- One row per ICU stay: the worst values and scores of its first day.
-- An hour's score looks back 24 hours, so hours 17 to 23 together cover the first day. A shorter stay has its last hour.
-- A score with no input at all is NULL. So is urine with bladder irrigation or an unmeasured void, or above 30 L.
{{ config(materialized='ephemeral') }}
{% set scores = {
    'sofa': ['respiration', 'coagulation', 'liver', 'cardiovascular', 'cns', 'renal'],
    'sofa2': ['brain', 'respiration', 'cardiovascular', 'liver', 'kidney', 'hemostasis']
} %}
{% set sofa_input %}
    coalesce(sofa.pao2_fio2_ratio, sofa.platelets, sofa.bilirubin, sofa.mean_arterial_pressure, measured_gcs.gcs, sofa.creatinine, sofa.urine_ml_per_day)
{%- endset %}

with readings_with_neighbors as (
    select
        stay_key,
        hour,
        variable,
        value,
        -- A dislodged temperature probe gives several low readings in a row, so a temperature's neighbors span 2 hours.
        greatest(lag(value) over timeline, case when variable = 'temperature' then max(value) over previous_2_hours end) as previous_value,
        greatest(lead(value) over timeline, case when variable = 'temperature' then max(value) over next_2_hours end) as next_value,
        -- Rewarming from hypothermia is monitored closely, so a first temperature that is 6 °C below the second is a typing error.
        variable = 'temperature' and value < 32 and lag(value) over timeline is null and lead(value) over timeline >= value + 6 as is_typing_error
    from {{ ref('int_stay_events') }}
    where
        variable in ('urine_output', 'bladder_irrigation', 'unmeasured_urine', '{{ get_first_day_extremes() | map("first") | unique | join("', '") }}')
        and value is not null
        and hour < 48
    window
        timeline as (partition by stay_key, variable order by measured_at, value nulls last),
        previous_2_hours as (partition by stay_key, variable order by measured_at range between interval '2' hour preceding and current row),
        next_2_hours as (partition by stay_key, variable order by measured_at range between current row and interval '2' hour following)
),

readings as (
    select stay_key, hour, variable, value from readings_with_neighbors
    where not {{ is_isolated_spike('variable', 'value', 'previous_value', 'next_value') }} and not coalesce(is_typing_error, false)
    union all
    select stay_key, hour, variable, value from {{ ref('int_organ_readings') }}
    where variable in ('gcs', 'ventilated_ratio', 'unventilated_ratio')
    union all
    select stay_key, hour, 'charted_gcs' as variable, charted_gcs as value from {{ ref('int_gcs') }}
),

extremes as (
    select
        stay_key,
        {%- for variable, extreme in get_first_day_extremes() %}
        {{ extreme }}(case when variable = '{{ variable }}' then value end) as {{ variable }}_{{ extreme }},
        {%- endfor %}
        min(case when variable = 'gcs' then value end) as gcs_min,
        min(case when variable = 'charted_gcs' then value end) as charted_gcs_min,
        min(case when variable in ('ventilated_ratio', 'unventilated_ratio') then value end) as pao2_fio2_ratio_min,
        sum(case when variable = 'urine_output' and hour >= 0 then value end) as urine_ml,
        count(case when variable in ('bladder_irrigation', 'unmeasured_urine') and hour >= 0 and value > 0 then 1 end) = 0 as is_urine_measured
    from readings
    where {{ is_in_first_day('hour') }}
    group by stay_key
),

-- A tube alone makes SOFA assume a GCS, which is no measurement.
measured_gcs as (
    select stay_key, min(value) as gcs from {{ ref('int_stay_events') }}
    where variable in ('gcs', 'gcs_eye', 'gcs_verbal', 'gcs_motor') and hour <= 23
    group by stay_key
),

-- As for the label, a hospital that never records one organ is still scored, but a gap in the records is not.
uncovered_stays as (
    select distinct stay_key from {{ ref('int_uncovered_stays') }}
    where record_type in ('vital_signs', 'sofa_labs') or (needed_for = 'sofa' and not is_whole_hospital)
),

scores as (
    select
        stays.stay_key,
        {%- for score, organs in scores.items() %}
        case
            when count(uncovered_stays.stay_key) > 0 then null
            when max({{ score }}.{{ score }}) > 0 or count({{ sofa_input }}) > 0
                then {% for organ in organs %}max({{ score }}.{{ organ }}){{ ' + ' if not loop.last }}{% endfor %}
        end as {{ score }},
        {%- endfor %}
        max(case when coalesce(worst.respiratory_rate, worst.systolic_pressure, measured_gcs.gcs) is not null then sofa.qsofa end) as qsofa,
        max(
            case
                when coalesce(worst.temperature, worst.heart_rate, worst.respiratory_rate, worst.paco2, worst.wbc, worst.bands) is not null
                    then sofa.sirs
            end
        ) as sirs
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('sofa_hourly') }} as sofa on stays.stay_key = sofa.stay_key
    inner join {{ ref('sofa2_hourly') }} as sofa2 on sofa.stay_key = sofa2.stay_key and sofa.hour = sofa2.hour
    inner join {{ ref('int_screening_hours') }} as worst on sofa.stay_key = worst.stay_key and sofa.hour = worst.hour
    left join measured_gcs on stays.stay_key = measured_gcs.stay_key
    left join uncovered_stays on stays.stay_key = uncovered_stays.stay_key
    where sofa.hour <= 23 and sofa.hour >= least(17, stays.last_hour)
    group by stays.stay_key
)

select
    scores.*,
    {%- for variable, extreme in get_first_day_extremes() %}
    extremes.{{ variable }}_{{ extreme }},
    {%- endfor %}
    case when measured_gcs.gcs is not null then extremes.gcs_min end as gcs_min,
    case when measured_gcs.gcs is not null then extremes.charted_gcs_min end as charted_gcs_min,
    extremes.pao2_fio2_ratio_min,
    case when extremes.is_urine_measured and extremes.urine_ml <= 30000 then extremes.urine_ml end as urine_ml
from scores
left join extremes on scores.stay_key = extremes.stay_key
left join measured_gcs on scores.stay_key = measured_gcs.stay_key
