-- One row per stay and hour: the worst of the last 24 hours in what qSOFA and SIRS read, the GCS aside.
{% set extremes = [
    ('min', 'systolic_pressure'), ('max', 'respiratory_rate'), ('max', 'heart_rate'), ('min', 'paco2'),
    ('min', 'temperature'), ('max', 'temperature'), ('min', 'wbc'), ('max', 'wbc'), ('max', 'bands')
] %}

with readings as (
    select stay_key, hour, variable, value
    from {{ ref('int_stay_events') }}
    where variable in ('{{ extremes | map("last") | unique | reject("eq", "paco2") | join("', '") }}')
    union all
    select stay_key, hour, 'paco2' as variable, paco2 as value
    from {{ ref('int_blood_gases') }}
    where is_arterial
),

measured as (
    select
        stay_key,
        hour,
        {%- for aggregate, variable in extremes %}
        {{ aggregate }}(case when variable = '{{ variable }}' then value end) as {{ aggregate }}_{{ variable }}{{ ',' if not loop.last }}
        {%- endfor %}
    from readings
    group by stay_key, hour
),

hours as (
    select
        {%- for aggregate, variable in extremes %}
        measured.{{ aggregate }}_{{ variable }},
        {%- endfor %}
        grid.stay_key,
        grid.hour
    from {{ ref('int_stay_hours') }} as grid
    left join measured on grid.stay_key = measured.stay_key and grid.hour = measured.hour
),

rolling_extremes as (
    select
        {%- for aggregate, variable in extremes %}
        {{ aggregate }}({{ aggregate }}_{{ variable }}) over last_day as {{ aggregate }}_{{ variable }},
        {%- endfor %}
        stay_key,
        hour
    from hours
    window last_day as {{ last_24_hours() }}
)

select
    stay_key,
    hour,
    min_systolic_pressure as systolic_pressure,
    max_respiratory_rate as respiratory_rate,
    max_heart_rate as heart_rate,
    min_paco2 as paco2,
    max_bands as bands,
    case when min_temperature < 36 then min_temperature else max_temperature end as temperature,
    case when min_wbc < 4 then min_wbc else max_wbc end as wbc
from rolling_extremes
