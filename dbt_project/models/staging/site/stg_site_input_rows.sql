-- One row per table, action and reason. A table's rows add up to those of its files.
{% set other_patient = "'a patient with no ICU stay'" %}
{% set unidentified = "'a patient id that matches no stay'" %}
{% set other_form = "'a patient id written in another form'" %}

with events as (
    select
        case
            when is_other_patient then {{ other_patient }}
            when variable is null then 'a code that is mapped to no variable'
            when patient_number is null then {{ unidentified }}
            when measured_at is null then 'no time'
            when number is null and has_suffix and variable in (select variables.variable from {{ source('dictionary', 'variables') }} as variables)
                then 'a number followed by text of unknown meaning'
            when is_other_form then {{ other_form }}
        end as reason
    from {{ ref('stg_site_values') }}
    where patient_number is null or variable is null or variable not in ({{ list_checked_variables() }})
    union all
    select
        case
            when measured_at is null then 'no time'
            when finding is not null then finding
            when number is null and has_suffix then 'a number followed by text of unknown meaning'
            when is_other_form then {{ other_form }}
        end as reason
    from {{ ref('stg_site_checked_values') }}
),

findings as (
    select 'events' as source_table, reason from events
    union all
    select
        'stays' as source_table,
        case
            when icu_in_at is null then 'no time'
            when stay_id <> first_stay_id then 'merged into the stay that it continues'
            when is_open then 'no time of discharge, so it ends with its chart'
            when is_time_from_chart then 'a date with no time, which the chart gives'
        end as reason
    from {{ ref('stg_site_stay_rows') }}
    union all
    select
        'medications' as source_table,
        case
            when is_other_patient then {{ other_patient }}
            when patient_number is null then {{ unidentified }}
            when is_repeated then 'a repeated row'
            when started_at is null then 'no time'
            when drug is null then 'no drug name'
            when is_end_unknown then 'a placeholder for its end'
            when is_other_form then {{ other_form }}
        end as reason
    from {{ ref('stg_site_medication_rows') }}
    union all
    select
        'cultures' as source_table,
        case
            when patients.is_other_patient then {{ other_patient }}
            when patients.patient_number is null then {{ unidentified }}
            when {{ null_if_placeholder('cultures.taken_at') }} is null then 'no time'
            when patients.is_other_form then {{ other_form }}
        end as reason
    from {{ source('site', 'cultures') }} as cultures
    inner join {{ ref('stg_site_patients') }} as patients on cultures.patient_id = patients.patient_id
)

select
    source_table,
    case
        when reason is null then 'kept'
        when reason in ({{ other_patient }}, 'a code that is mapped to no variable') then 'unused'
        when reason = 'a repeated row' then 'dropped'
        when reason in ({{ other_form }}, 'a running total', 'merged into the stay that it continues') then 'converted'
        when reason in ('a placeholder for its end', 'no time of discharge, so it ends with its chart', 'a date with no time, which the chart gives') then 'assumed'
        else 'unresolved'
    end as action,
    coalesce(reason, 'passed to the clinical rules') as reason,
    count(*) as row_count
from findings
group by source_table, findings.reason
