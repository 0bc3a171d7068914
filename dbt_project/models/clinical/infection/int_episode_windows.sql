-- One row per definition, stay and episode: the time around suspicion in which SOFA must rise.
{{ config(materialized='recorded_view') }}

with windows as (
    select
        episodes.*,
        definitions.score,
        definitions.sofa_baseline,
        {{ add_hours('episodes.suspected_at', '-definitions.hours_before_suspicion') }} as opens_at,
        {{ add_hours('episodes.suspected_at', 'definitions.hours_after_suspicion') }} as closes_at
    from {{ ref('int_episodes') }} as episodes
    inner join {{ ref('int_definitions') }} as definitions
        on episodes.source = definitions.source and episodes.definition_id = definitions.definition_id
    where episodes.episode_number is not null
)

select
    definition_id,
    stay_key,
    episode_number,
    patient_key,
    score,
    sofa_baseline,
    opens_at,
    {{ hours_between('icu_in_at', 'opens_at') }} as opens_hour,
    {{ hours_between('icu_in_at', 'closes_at') }} as closes_hour
from windows
