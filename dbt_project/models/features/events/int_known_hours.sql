-- One row per stay and hour with a measurement: each variable's latest value that became known in that hour.
-- A value that arrives after a newer measurement is excluded, so that it is never read as the latest.
-- Urine is the hour's sum, late entries included. Labs and weights from the 24 hours before admission fall in hour 0.
{% set measured = get_hourly_variables(has_events=true) | rejectattr('kind', 'eq', 'context') | list %}

with known as (
    select
        stay_key,
        case when variable = 'gas_fio2' then 'fio2' else variable end as variable,
        known_hour,
        superseded_hour,
        measured_at,
        value
    from {{ ref('int_known_events') }}
    where variable not in ('pao2', 'paco2', 'sao2', 'gcs')
    union all
    select stay_key, variable, known_hour, superseded_hour, measured_at, value from {{ ref('int_known_gases') }}
    union all
    select stay_key, 'gcs' as variable, known_hour, superseded_hour, measured_at, gcs as value from {{ ref('int_known_gcs') }}
),

arrivals as (
    select
        known.stay_key,
        greatest(known.known_hour, 0) as hour,
        variables.position,
        max(known.measured_at) as measured_at,
        {{ latest_number('known.value', 'known.measured_at') }} as latest_value,
        sum(known.value) as total
    from known
    inner join {{ source('dictionary', 'variables') }} as variables on known.variable = variables.variable
    where
        variables.is_hourly
        and known.value is not null
        and known.known_hour >= case when variables.kind = 'lab' or variables.variable = 'weight' then -24 else 0 end
        and {{ is_visible('known', 'greatest(known.known_hour, 0)') }}
    group by known.stay_key, greatest(known.known_hour, 0), variables.position
),

latest_values as (
    select
        stay_key,
        hour,
        position,
        total,
        case
            when measured_at = max(measured_at) over (partition by stay_key, position order by hour rows unbounded preceding)
                then latest_value
        end as latest_value
    from arrivals
),

{#- Vital signs are most of the rows and labs most of the columns, so each group has a pivot of its own. #}
{%- set column_groups = {'vitals': measured | selectattr('kind', 'eq', 'vital') | list, 'others': measured | rejectattr('kind', 'eq', 'vital') | list} %}
{%- for group_name, rows in column_groups.items() %}

{{ group_name }} as (
    select
        stay_key,
        {%- for row in rows %}
        max(case when position = {{ row['position'] }} then {{ 'total' if row['kind'] == 'output' else 'latest_value' }} end) as {{ row['variable'] }},
        {%- endfor %}
        hour
    from latest_values
    where position in ({{ rows | map(attribute='position') | join(', ') or 'null' }})
    group by stay_key, hour
){{ ',' if not loop.last }}
{%- endfor %}

select * from vitals full join others using (stay_key, hour)
