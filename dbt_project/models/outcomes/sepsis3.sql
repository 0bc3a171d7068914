-- One row per ICU stay: the Sepsis-3 label, from the earliest episode of suspected infection that qualifies.
-- The label is NULL, with a reason, if the stay is not evaluable or an unresolved record could change it.
-- A case has the onset that its usable records give. `is_onset_resolved` is false if an unresolved record could give another.
with episodes as (
    select *, 0 as definition_id from {{ ref('suspected_infection') }}
),

labels as (
    {{ select_stay_labels('episodes', 'definition_id = 0') }}
)

select
    labels.stay_key,
    labels.is_sepsis,
    labels.is_suspected,
    coalesce(sepsis_episode.episode_number, first_episode.episode_number) as episode_number,
    coalesce(sepsis_episode.suspected_at, first_episode.suspected_at) as suspected_at,
    coalesce(sepsis_episode.time_precision, first_episode.time_precision) as time_precision,
    sepsis_episode.sofa_rise_at,
    labels.onset_at,
    labels.onset_hour,
    sepsis_episode.baseline_sofa,
    sepsis_episode.sofa as sofa_at_rise,
    labels.is_septic_on_admission,
    case when labels.unknown_reason is null then coalesce(sepsis_episode.rests_on_first_measurement, false) end as rests_on_first_measurement,
    case when labels.is_sepsis and first_episode.unknown_reason is null then first_episode.onset_at end as first_episode_onset_at,
    case when labels.is_sepsis and first_episode.unknown_reason is null then first_episode.onset_hour end as first_episode_onset_hour,
    labels.is_by_antibiotics_alone,
    labels.unknown_reason,
    labels.is_onset_resolved
from labels
left join episodes as sepsis_episode on labels.stay_key = sepsis_episode.stay_key and sepsis_episode.is_sepsis_episode
left join episodes as first_episode on labels.stay_key = first_episode.stay_key and first_episode.episode_number = 1
