-- One row per stay and ICU hour: what became known in that hour, and SOFA from all that was known by its end.
-- Every model feature derives from this table, and no value in it depends on anything stored after its hour.
{% set context = {
    'age_years': 'stays.age_years',
    'is_male': 'stays.is_male',
    'is_medical_icu': 'stays.is_medical_icu',
    'is_surgical_icu': 'stays.is_surgical_icu',
    'hospital_admission_hour': 'case when stays.hospital_in_at is not null then least('
        ~ hours_between('stays.icu_in_at', 'stays.hospital_in_at') ~ ', 0) end'
} %}
{{ declare_hourly_variables(has_events=true) }}

select
    as_known.stay_key,
    as_known.hour,
    {%- for row in get_hourly_variables(has_events=true) %}
    {%- set variable = row['variable'] %}
    {%- if row['kind'] == 'context' %}
    case
        when cast({{ context[variable] }} as double) between {{ row['lowest'] }} and {{ row['highest'] }}
            then cast({{ context[variable] }} as double)
    end as {{ variable }},
    {%- else %}
    known.{{ variable }},
    {%- endif %}
    {%- endfor %}
    as_known.sofa as sofa_as_known
from {{ ref('int_known_sofa') }} as as_known
inner join {{ ref('int_stays') }} as stays on as_known.stay_key = stays.stay_key
left join {{ ref('int_known_hours') }} as known on as_known.stay_key = known.stay_key and as_known.hour = known.hour
