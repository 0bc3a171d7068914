-- One row per ICU stay, with the stratum in which its coverage is tested. Shifted dates give no month.
{{ config(materialized='ephemeral') }}

{% set dated_sources = [] %}
{% for schema_config in var('sepsis_schemas').values() if schema_config.get('has_calendar_dates') %}{% do dated_sources.extend(schema_config.numbers) %}{% endfor %}

select
    stays.source,
    stays.stay_key,
    stays.patient_key,
    stays.admission_key,
    stays.icu_in_at,
    stays.ended_at,
    stays.is_step_down,
    recorded.hospital,
    coalesce(recorded.care_unit, 'unknown') as care_unit,
    case when stays.source in ('{{ dated_sources | join("', '") }}') then {{ start_of_month('stays.icu_in_at') }} end as month_start
from {{ ref('int_stays') }} as stays
inner join {{ ref('core_stays') }} as recorded on stays.stay_key = recorded.stay_key
