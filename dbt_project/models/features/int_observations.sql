-- One row per stay and hour of every source, with NULL for a variable that the source lacks. Every feature comes from it.
{{ config(materialized='recorded_view') }}

{% set inputs = {true: ('marts', 'observations_hourly'), false: ('features', 'int_file_observations')} %}
{% set names = get_hourly_variables(has_events=true) | map(attribute='variable') | list + ['sofa_as_known'] %}

{% for has_events, (schema, name) in inputs.items() if get_loaded_sources(has_events) %}
{%- set relation = ref_or_existing(schema, name, has_events) %}
{#- A table that is not rebuilt in this run lacks any variable that the dictionary has gained since. #}
{%- set available_names = list_relation_columns(relation) if not is_enabled(has_events)
    else names if has_events else get_hourly_variables(has_events) | map(attribute='variable') | list %}
select
    stay_key,
    hour,
    {%- for variable in names %}
    {{ variable if variable in available_names else 'cast(null as double) as ' ~ variable }},
    {%- endfor %}
    {{ has_events | lower }} as has_events
from {{ relation }}
{{ 'union all' if not loop.last }}
{% endfor %}
