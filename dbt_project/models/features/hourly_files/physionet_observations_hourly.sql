-- One row per row of the challenge's files. A value outside the dictionary's plausible range becomes NULL.
{{ declare_hourly_variables(has_events=false) }}
select
    stay_id,
    hour
    {%- for variable in get_hourly_variables(has_events=false) %},
    case
        when {{ is_plausible_challenge_value(variable) }} then {{ convert_challenge_value(variable) }}
    end as {{ variable['variable'] }}
    {%- endfor %}
from {{ ref('stg_physionet_records') }}
