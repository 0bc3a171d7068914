-- One row per stay and ICU hour: SOFA as in int_sofa_scores, from only what was stored by the end of that hour.
-- A value counts for the 24 hours from the one in which it became known, or until it is superseded. One that arrives
-- more than 24 hours after its measurement can only be the last value.
-- The last value, which is carried forward if carry_last_value is true, is the one measured last, whenever it arrived.
{% set carried = ['coagulation', 'liver', 'cns', 'renal'] %}
{% set components = ['respiration', 'cardiovascular'] + carried %}

with readings as (
    select
        stay_key,
        measured_at,
        known_hour,
        superseded_hour,
        case variable when 'platelets' then 'coagulation' when 'bilirubin' then 'liver' when 'creatinine' then 'renal' else 'cardiovascular' end as component,
        case variable
            when 'platelets' then {{ sofa_coagulation('value') }}
            when 'bilirubin' then {{ sofa_liver('value') }}
            when 'creatinine' then {{ sofa_creatinine('value') }}
            else {{ sofa_pressure('value') }}
        end as points
    from {{ ref('int_known_events') }}
    where
        variable in ('platelets', 'bilirubin', 'creatinine', 'mean_arterial_pressure')
        and value is not null
        -- A pressure is never carried, so a normal one changes nothing.
        and (variable <> 'mean_arterial_pressure' or {{ sofa_pressure('value') }} > 0)
    union all
    select stay_key, measured_at, known_hour, superseded_hour, 'respiration' as component, cast(floor(value) as integer) as points
    from {{ ref('int_known_gases') }}
    where variable = 'respiration_points'
    union all
    select stay_key, measured_at, known_hour, superseded_hour, 'cns' as component, {{ sofa_cns('gcs') }} as points
    from {{ ref('int_known_gcs') }}
),

-- A window cannot drop a value again, so a version that is superseded gets a row for each hour in which it is current.
hourly_readings as (
    select stay_key, known_hour as hour, true as is_final, component, measured_at, known_hour, points
    from readings
    where superseded_hour is null
    union all
    select
        readings.stay_key,
        readings.known_hour + elapsed.number as hour,
        false as is_final,
        readings.component,
        readings.measured_at,
        readings.known_hour,
        readings.points
    from readings
    inner join {{ ref('int_stays') }} as stays on readings.stay_key = stays.stay_key
    inner join {{ generate_integers(0, 25023) }} as elapsed
        on least(readings.superseded_hour, stays.last_hour + 1) - readings.known_hour > elapsed.number
    where readings.superseded_hour is not null and readings.known_hour >= -23
),

-- Points are below 10, so the highest of these ranks is the last measurement's, and ends in its points.
ranked_readings as (
    select
        hourly_readings.*,
        case
            when hourly_readings.hour < hourly_readings.known_hour + 24 and hourly_readings.known_hour <= {{ get_hour_index('stays.icu_in_at', 'hourly_readings.measured_at') }} + 24
                then hourly_readings.points
        end as worst_points,
        ({{ seconds_between('stays.icu_in_at', 'hourly_readings.measured_at') }} + 24 * 3600) * 10 + hourly_readings.points as recency_rank
    from hourly_readings
    inner join {{ ref('int_stays') }} as stays on hourly_readings.stay_key = stays.stay_key
),

hourly_points as (
    select
        stay_key,
        {%- for kind, condition in [('final', 'is_final'), ('interim', 'not is_final')] %}
        {%- for component in components %}
        max(case when {{ condition }} and component = '{{ component }}' then worst_points end) as {{ kind }}_{{ component }},
        {%- endfor %}
        {%- for component in carried %}
        max(case when {{ condition }} and component = '{{ component }}' then recency_rank end) as {{ kind }}_{{ component }}_rank,
        {%- endfor %}
        {%- endfor %}
        hour
    from ranked_readings
    group by stay_key, hour
),

rolling_points as (
    select
        grid.stay_key,
        {%- for component in components %}
        greatest(
            max(hourly_points.final_{{ component }}) over previous_24_hours,
            hourly_points.interim_{{ component }},
            {%- if component == 'cardiovascular' %}
            max(pressors.points) over previous_24_hours,
            {%- elif component in carried %}
            case
                when options.carry_last_value
                    then greatest(max(hourly_points.final_{{ component }}_rank) over cumulative, hourly_points.interim_{{ component }}_rank) % 10
            end,
            {%- endif %}
            0
        ) as {{ component }},
        {%- endfor %}
        {{ daily_urine_rate('previous_24_hours') }} as urine_ml_per_day,
        grid.hour
    from {{ ref('int_stay_hours') }} as grid
    inner join {{ ref('int_organ_options') }} as options on grid.stay_key = options.stay_key
    left join hourly_points on grid.stay_key = hourly_points.stay_key and grid.hour = hourly_points.hour
    left join {{ ref('int_known_pressor_hours') }} as pressors on grid.stay_key = pressors.stay_key and grid.hour = pressors.hour
    left join {{ ref('int_known_urine_hours') }} as urine on grid.stay_key = urine.stay_key and grid.hour = urine.hour
    window
        previous_24_hours as (partition by grid.stay_key order by grid.hour rows 23 preceding),
        cumulative as (partition by grid.stay_key order by grid.hour rows unbounded preceding)
),

totals as (
    select
        stay_key,
        hour,
        {{ components | reject('eq', 'renal') | join(' + ') }}
        + greatest(renal, max({{ sofa_urine('urine_ml_per_day') }}) over {{ last_24_hours() }}) as total_points
    from rolling_points
)

select
    stay_key,
    hour,
    cast(total_points as integer) as sofa
from totals
where hour >= 0
