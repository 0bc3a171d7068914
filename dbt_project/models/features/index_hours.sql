-- One row per sample of the concurrent task: each case at its onset, and its first four controls.
select
    stay_key,
    index_hour,
    is_case,
    case_stay_key,
    control_rank,
    max(control_rank) over (partition by case_stay_key) as controls_found
from {{ ref('int_matched_hours') }}
where not is_first_episode_only and control_rank <= 4
