-- The rows of int_candidates for hourly files. They give one onset for a stay, whatever the rule for episodes.
-- A record that opens on a 1 may be septic on arrival. It is known not to be only if every septic record ends
-- three hours after onset, as the challenge's do, and its end puts onset at hour 4 or later.
{{ config(materialized='recorded_view') }}

with stays as (
    select
        *,
        max(last_hour - onset_hour) over () <= {{ get_hours_kept_after_onset() }}
        and last_hour - {{ get_hours_kept_after_onset() }} >= 4 as is_onset_implied_by_end
    from {{ ref('physionet_stays') }}
)

select
    rules.is_first_episode_only,
    ids.source,
    ids.stay_key,
    stays.stay_id,
    stays.stay_id as patient_id,
    stays.hospital,
    stays.age_years,
    stays.is_male,
    stays.is_sepsis,
    stays.onset_hour,
    stays.is_onset_known,
    stays.onset_hour is not null and not (stays.is_onset_known or stays.is_onset_implied_by_end) as is_septic_on_arrival,
    cast(null as integer) as suspected_hour
from stays
inner join {{ ref('int_file_stays') }} as ids on stays.stay_id = ids.stay_id
cross join (values (false), (true)) as rules (is_first_episode_only)
