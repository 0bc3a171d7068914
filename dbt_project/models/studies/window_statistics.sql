-- One row per row of int_prediction_times: the features of the BayeStack paper.
-- For the prediction time t, each measurement is filled forwards and then backwards inside the span [t-48, t], so nothing
-- from outside it enters. A window of w hours is the stay's rows in (t-w, t]. The standard deviation is the
-- sample's, and 0 for a single row. A variable that was not measured in the span has NULL throughout.
-- From a span's first measurement on, that fill equals a plain forward fill. So each stay is filled once, and a
-- prediction time takes a slice of the result, padded with that first measurement. Most filled laboratory values are
-- constant in most windows; those windows are never built.
{% set features = get_window_features() %}
{%- set measured = features | selectattr('window_hours') | map(attribute='variable') | unique | list %}
{%- set context = features | rejectattr('window_hours') | map(attribute='variable') | unique | reject('eq', 'icu_hours') | list %}
{%- set span = get_window_hours() | max %}
{%- set windows = get_window_hours() | reject('eq', 1) | list %}
{#- A prediction time is joined to the series of its block of rows, not of its stay, which keeps long stays linear. #}
{%- set block_rows = 2 * span %}

with window_bounds as (
    select stay_key, min(hour) - {{ span }} as first_hour, max(hour) as last_hour
    from {{ ref('int_prediction_times') }} as prediction_times
    group by stay_key
),

numbered as (
    select
        observed.*,
        row_number() over (partition by observed.stay_key order by observed.hour) as row_index
        {%- for name in measured %},
        {{ last_non_null('observed.' ~ name, 'earlier') }} as {{ name }}_before
        {%- endfor %}
    from {{ ref('int_observations') }} as observed
    inner join window_bounds
        on observed.stay_key = window_bounds.stay_key and observed.hour between window_bounds.first_hour and window_bounds.last_hour
    window earlier as (
        partition by observed.stay_key order by observed.hour rows between unbounded preceding and 1 preceding
    )
),

filled as (
    select
        stay_key, hour, row_index, {{ context | join(', ') }},
        floor(row_index / {{ block_rows }}) as block
        {%- for hours in windows %},
        count(*) over (partition by stay_key order by hour range {{ hours - 1 }} preceding) as rows_{{ hours }}h
        {%- endfor %}
        {%- for name in measured %},
        coalesce({{ name }}, {{ name }}_before) as {{ name }},
        {{ first_non_null('case when ' ~ name ~ ' is not null then row_index end', 'in_span') }} as {{ name }}_first,
        {{ last_non_null('case when ' ~ name ~ ' <> ' ~ name ~ '_before then row_index end', 'cumulative') }}
            as {{ name }}_changed
        {%- endfor %}
    from numbered
    window
        in_span as (partition by stay_key order by hour range {{ span }} preceding),
        cumulative as (partition by stay_key order by hour rows unbounded preceding)
),

-- A block's series extend one span back into the block before it.
series as (
    select
        stay_key,
        block + block_offset as block,
        max(row_index) + 1 as end_index
        {%- for name in measured %},
        {{ series_latest_first(name, 'row_index') }} as {{ name }}_series
        {%- endfor %}
    from filled
    cross join (select 0 as block_offset union all select 1 as block_offset) as block_offsets
    where row_index % {{ block_rows }} >= block_offset * {{ block_rows - span }}
    group by stay_key, block + block_offset
),

-- Rows are filtered before the join to the series, which a later join would copy for each of them.
requested_rows as (
    select * from filled
    where exists (
        select 1 from {{ ref('int_prediction_times') }} as prediction_times where prediction_times.stay_key = filled.stay_key and prediction_times.hour = filled.hour
    )
),

-- *_run_length counts the latest rows that have the same value. It and *_{{ span }}h are NULL if the whole span is constant.
spans as (
    select
        requested_rows.stay_key, requested_rows.hour, {{ context | join(', ') }}
        {%- for hours in windows %}, rows_{{ hours }}h{% endfor %}
        {%- for name in measured %}
        {%- set series, first_index = name ~ '_series', 'end_index - ' ~ name ~ '_first' %},
        case when {{ name }}_first is not null then {{ name }} end as {{ name }},
        case when {{ name }}_changed > {{ name }}_first then row_index - {{ name }}_changed + 1 end as {{ name }}_run_length,
        case when {{ name }}_changed > {{ name }}_first then {{ series_resize(
            series_slice(series, 'end_index - row_index', first_index),
            'rows_' ~ span ~ 'h',
            series_element(series, first_index)
        ) }} end as {{ name }}_{{ span }}h
        {%- endfor %}
    from requested_rows
    left join series on requested_rows.stay_key = series.stay_key and requested_rows.block = series.block
),

windows as (
    select
        *
        {%- for name in measured %},
        {%- set whole_span = name ~ '_' ~ span ~ 'h' %}
        {{ name }} - {{ name }} as {{ name }}_zero_sd,
        case when {{ name }}_run_length < rows_2h then {{ series_element(whole_span, 2) }} else {{ name }} end
            as {{ name }}_previous
        {%- for hours in windows if 2 < hours < span %},
        case when {{ name }}_run_length < rows_{{ hours }}h
            then {{ series_slice(whole_span, 1, 'rows_' ~ hours ~ 'h') }} end as {{ name }}_{{ hours }}h
        {%- endfor %}
        {%- endfor %}
    from spans
)

select
    stay_key,
    hour
    {%- for feature in features %},
    {{- declare_column(feature['feature'], 'float', feature['label'], feature['unit']) }}
    cast({{ render_window_feature(feature) }} as float) as {{ feature['feature'] }}
    {%- endfor %}
from windows
