-- One row per score, stay and ICU hour: the total that must rise, and the organs that a lab from before the stay can score.
-- Only definition_sensitivity reads SOFA-2 here, so a build of the labels alone omits it.
{{ config(materialized='recorded_view') }}

select 'sofa' as score, stay_key, hour, sofa, coagulation, liver, renal from {{ ref('int_sofa_hours') }}

{% if not env_var('SEPSIS_ONLY', '') %}
union all

select 'sofa2' as score, stay_key, hour, sofa2 as sofa, hemostasis as coagulation, liver, kidney as renal from {{ ref('sofa2_hourly') }}
{% endif %}
