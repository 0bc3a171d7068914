-- One row per row of int_observations within the windows of a prediction time, rounded.
-- `earlier_rows_Nh` counts the stay's rows in the N - 1 hours before. If it skips no hour, that is a subtraction.
{{ config(materialized='recorded_view') }}

{% set windows = (get_planned_features() | map(attribute='window_hours') | select | list + [24]) | unique | sort %}

-- A window's oldest score depends on the 23 hours before it.
with window_bounds as (
    select prediction_times.stay_key, min(prediction_times.hour) - {{ windows | max - 1 + 23 }} as first_hour, max(prediction_times.hour) as last_hour
    from {{ ref('int_prediction_times') }} as prediction_times
    group by prediction_times.stay_key
),

stays as (
    select
        observed.stay_key,
        min(observed.hour) as first_hour,
        max(observed.hour) as last_hour,
        count(*) <= max(observed.hour) - min(observed.hour) as has_missing_hours,
        floor((row_number() over (order by observed.stay_key) - 1) / 64) as batch
    from {{ ref('int_observations') }} as observed
    inner join window_bounds on observed.stay_key = window_bounds.stay_key and observed.hour between window_bounds.first_hour and window_bounds.last_hour
    group by observed.stay_key
),

row_counts as (
    select
        {%- for hours in windows %}
        count(*) over (partition by observed.stay_key order by observed.hour range {{ hours - 1 }} preceding) - 1 as earlier_rows_{{ hours }}h,
        {%- endfor %}
        observed.stay_key,
        observed.hour
    from {{ ref('int_observations') }} as observed
    inner join stays on observed.stay_key = stays.stay_key
    where stays.has_missing_hours and observed.hour >= stays.first_hour
)

select
    observed.stay_key,
    observed.hour,
    stays.batch,
    {%- for hours in windows %}
    coalesce(row_counts.earlier_rows_{{ hours }}h, least(observed.hour - stays.first_hour, {{ hours - 1 }})) as earlier_rows_{{ hours }}h,
    {%- endfor %}
    {%- for row in get_hourly_variables(has_events=true) %}
    {{ normalize_precision('observed.' ~ row['variable'], row['decimals']) }} as {{ row['variable'] }},
    {%- endfor %}
    observed.sofa_as_known
from {{ ref('int_observations') }} as observed
inner join stays on observed.stay_key = stays.stay_key and observed.hour between stays.first_hour and stays.last_hour
left join row_counts on observed.stay_key = row_counts.stay_key and observed.hour = row_counts.hour
