-- One row per matched control beyond the first four of its case, which are in index_hours.
select
    stay_key,
    index_hour
from {{ ref('int_matched_hours') }}
where not is_first_episode_only and control_rank > 4
