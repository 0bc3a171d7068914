-- One row per variable and action taken on its values. A variable's rows add up to its values in the files.
{% set records = ref('stg_physionet_records') %}
{% set stated_units = get_stated_units() %}

with findings as (
    {%- for variable in get_hourly_variables(has_events=false) %}
    select
        '{{ variable["variable"] }}' as variable,
        case
            when not {{ is_plausible_challenge_value(variable) }} then 'dropped'
            when {{ convert_challenge_value(variable) }} <> {{ variable['variable'] }} then 'converted'
            else '{{ "converted" if variable['variable'] in stated_units else "kept" }}'
        end as action,
        count(*) as value_count
    from {{ records }}
    where {{ variable['variable'] }} is not null
    group by action
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    variable,
    action,
    case
        when action = 'dropped' then 'outside the plausible range'
        {%- for name, unit in stated_units | dictsort %}
        when variable = '{{ name }}' then {{ quote_literal('stated to be in ' ~ unit) }}
        {%- endfor %}
        when action = 'converted' then 'a percentage'
        else 'as recorded'
    end as reason,
    value_count
from findings
order by variable, action
