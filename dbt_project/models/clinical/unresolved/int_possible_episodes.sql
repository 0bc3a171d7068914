-- One row per definition, stay, reason and name that could give a suspicion of infection, and whether SOFA may have risen around it.
{{ config(materialized='recorded_view') }}

with bounds as (
    {{ select_rise_bounds(ref('int_possible_suspicions'), ['reason', 'name', 'earliest_at', 'latest_at']) }}
)

select
    bounds.definition_id,
    bounds.stay_key,
    bounds.reason,
    bounds.name,
    coalesce(max({{ may_rise('bounds', 'definitions.sofa_baseline', '0') }}), false) as may_qualify,
    min(bounds.earliest_onset_hour) as earliest_onset_hour
from bounds
inner join {{ ref('core_stays') }} as stays on bounds.stay_key = stays.stay_key
inner join {{ ref('int_definitions') }} as definitions on stays.source = definitions.source and bounds.definition_id = definitions.definition_id
group by bounds.definition_id, bounds.stay_key, bounds.reason, bounds.name
