-- One row per source and step of the cohort's selection, and whether its option applies it.
-- A step with no option always applies, because a stay that is not evaluable is never included.
{% set option_names = [] %}
{% for name in var('sepsis_options') if name.startswith('exclude_') %}{% do option_names.append(name) %}{% endfor %}

select
    options.source,
    cast(floor(steps.step) as integer) as step,
    steps.flag,
    steps.criterion,
    steps.option_name,
    case steps.option_name
        {%- for name in option_names %}
        when '{{ name }}' then options.{{ name }}
        {%- endfor %}
        else true
    end as is_applied
from {{ source('dictionary', 'cohort_steps') }} as steps
cross join {{ select_options(option_names) }} as options
