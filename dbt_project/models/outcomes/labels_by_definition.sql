-- One row per definition and stay. A view over the SQL that builds sepsis3, so it costs nothing until read.
{{ config(materialized='recorded_view') }}

with labels as (
    {{ select_stay_labels(ref('int_episode_labels')) }}
)

select
    definition_id,
    definition,
    stay_key,
    is_suspected,
    is_sepsis,
    onset_at,
    onset_hour,
    is_septic_on_admission
from labels
