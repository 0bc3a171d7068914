-- One row per row of the challenge's files, under the dictionary's names. Values are not yet cleaned.
{{ config(materialized='recorded_view') }}

select
    stay_id,
    hospital,
    cast(floor(iculos) as integer) as hour,
    {%- for variable in get_hourly_variables(has_events=false) %}
    {{ variable['challenge_column'] | lower }} as {{ variable['variable'] }},
    {%- endfor %}
    cast(floor(sepsislabel) as integer) as label
from {{ source('physionet', 'records') }}
