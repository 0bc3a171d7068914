-- One row per definition, stay and suspicion of infection that an unresolved record would give, between earliest_at and latest_at.
-- Such a record is a dose with an undecided name, or a dose or culture that has no time of day or belongs to an unidentified patient.
-- It pairs with a record of the other kind as in int_episodes, without the rules on first doses and duration.
{{ config(materialized='recorded_view') }}

with records as (
    select * from {{ ref('int_unresolved_pairs') }}
),

suspicions as (
    select
        records.source,
        definitions.definition_id,
        records.stay_key,
        records.icu_in_at,
        records.reason,
        records.name,
        least(records.dose_earliest_at, records.culture_earliest_at) as earliest_at,
        least(records.dose_latest_at, records.culture_latest_at) as latest_at,
        records.ended_at
    from records
    inner join {{ ref('int_definitions') }} as definitions on records.source = definitions.source
    where
        case
            when definitions.cultures = 'none' then records.culture_kind is null
            else {{ is_qualifying_culture('records.culture_kind', 'definitions.cultures') }}
            and records.dose_earliest_at <= {{ add_hours('records.culture_latest_at', 'definitions.culture_to_antibiotic_hours') }}
            and records.culture_earliest_at <= {{ add_hours('records.dose_latest_at', 'definitions.antibiotic_to_culture_hours') }}
        end
)

select distinct
    source,
    definition_id,
    stay_key,
    icu_in_at,
    reason,
    name,
    earliest_at,
    latest_at
from suspicions
where latest_at >= icu_in_at - interval '24' hour and earliest_at <= ended_at
