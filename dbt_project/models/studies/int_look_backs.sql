-- One row per stay, index hour, look-back and horizon, with the variables of Table 2 in Camacho-Cogollo et al. 2022.
-- A look-back is the whole hours that end with index hour - horizon. The concurrent task has one at each of its rows.
-- The paper has nine at each of its own, for which only a stay's first episode of suspected infection counts.
{% set measured = get_look_back_vitals() + get_look_back_labs_and_gcs() %}
{% set file_variables = get_hourly_variables(has_events=false) | map(attribute='variable') | list + ['shock_index'] %}
{#- The paper's 31 variables, less Elixhauser, which is not known until discharge. #}
{% set counted_columns = {'age_years': 'age_years', 'weight': 'weight', 'oliguria': 'has_oliguria'} %}
{% for name in measured + ['shock_index'] %}{% do counted_columns.update({name: name ~ '_mean'}) %}{% endfor %}
{% set unavailable_in_files = counted_columns | reject('in', file_variables) | list | length %}

with designs as (
    select false as is_first_episode_only, 48 as look_back_hours, 0 as horizon_hours
    union all
    select true as is_first_episode_only, look_backs.hours as look_back_hours, horizons.hours as horizon_hours
    from (values (6), (12), (24)) as look_backs (hours)
    cross join (values (1), (2), (3)) as horizons (hours)
),

windows as (
    select matched.*, designs.look_back_hours, designs.horizon_hours
    from {{ ref('int_matched_hours') }} as matched
    inner join designs on matched.is_first_episode_only = designs.is_first_episode_only
    where matched.control_rank <= 4
),

hourly as (
    select
        observed.stay_key,
        observed.hour,
        observed.has_events,
        {%- for name in measured %}
        {{ name }},
        {%- endfor %}
        {{ normalize_precision('age_years') }} as age_years,
        heart_rate / nullif(systolic_pressure, 0) as shock_index,
        {%- if get_loaded_sources(has_events=true) %}
        {{ last_non_null('weight', 'cumulative') }} as last_weight,
        -- As in SOFA, outputs must cover 11 twelfths of the time, and irrigation makes them meaningless.
        case
            when sum(covered_seconds) over six_hours >= 5.5 * 3600 and not max(is_irrigated) over six_hours
                then sum(urine_ml) over six_hours * 3600 / sum(covered_seconds) over six_hours
        end as urine_ml_per_hour
    from {{ ref('int_observations') }} as observed
    left join {{ ref_known_urine_hours() }} as urine
        on observed.stay_key = urine.stay_key and observed.hour = urine.hour
    where observed.stay_key in (select windows.stay_key from windows)
    window
        cumulative as (partition by observed.stay_key order by observed.hour rows unbounded preceding),
        six_hours as (partition by observed.stay_key order by observed.hour range 5 preceding)
        {%- else %}
        cast(null as double) as last_weight,
        cast(null as double) as urine_ml_per_hour
    from {{ ref('int_observations') }} as observed
        {%- endif %}
),

summaries as (
    select
        windows.stay_key,
        windows.index_hour,
        windows.look_back_hours,
        windows.horizon_hours,
        windows.is_case,
        windows.case_stay_key,
        case when max(hourly.has_events) then 0 else {{ unavailable_in_files }} end as unavailable_count,
        max(hourly.hour) as last_hour,
        count(coalesce({{ get_look_back_vitals() | join(', ') }})) as vital_records,
        {%- for name in measured + ['shock_index'] %}
        {%- for statistic, definition in get_look_back_statistics().items() %}
        {{ definition.function }}({{ name }}) as {{ name }}_{{ statistic }},
        {%- endfor %}
        {%- endfor %}
        max(age_years) as age_years,
        max(case when hourly.hour = windows.index_hour - windows.horizon_hours then last_weight end) as weight,
        -- Under 0.5 mL/kg/h in any six hours that lie inside the look-back.
        max(
            case
                when hourly.hour >= windows.index_hour - windows.horizon_hours - windows.look_back_hours + 6
                    then urine_ml_per_hour < 0.5 * last_weight
            end
        ) as has_oliguria
    from windows
    left join hourly
        on
            windows.stay_key = hourly.stay_key
            and hourly.hour <= windows.index_hour - windows.horizon_hours
            and hourly.hour > windows.index_hour - windows.horizon_hours - windows.look_back_hours
    group by
        windows.stay_key, windows.index_hour, windows.look_back_hours, windows.horizon_hours,
        windows.is_case, windows.case_stay_key
)

select
    summaries.stay_key,
    cast(index_hour as integer) as index_hour,
    look_back_hours,
    horizon_hours,
    is_case,
    case_stay_key,
    cast(last_hour as integer) as last_hour,
    cast(vital_records as integer) as vital_records,
    cast(
        {%- for name in counted_columns.values() %}
        {{ '+' if not loop.first }} case when summaries.{{ name }} is null then 1 else 0 end
        {%- endfor %}
        - unavailable_count as double
    ) / nullif({{ counted_columns | length }} - unavailable_count, 0) as missing_share,
    cast(summaries.age_years as float) as age_years,
    cast(summaries.weight as float) as weight,
    has_oliguria,
    {%- for name in measured + ['shock_index'] %}
    {%- for statistic in get_look_back_statistics() %}
    cast({{ name }}_{{ statistic }} as float) as {{ name }}_{{ statistic }},
    {%- endfor %}
    {%- endfor %}
    {%- for statistic in ['min', 'mean', 'max'] %}
    cast(summaries.age_years * systolic_pressure_{{ statistic }} as float) as age_x_systolic_{{ statistic }}{{ ',' if not loop.last }}
    {%- endfor %}
from summaries
