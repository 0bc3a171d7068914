-- One row per hour of the early task, labelled as in the PhysioNet 2019 challenge (Reyna et al. 2020):
-- 1 from six hours before onset, and nothing later than three hours after it. Hourly files have their own label.
-- A stay that is septic on arrival has no onset to predict, so it is excluded even if the cohort keeps it.
select
    hours.stay_key,
    hours.hour,
    case
        {%- if get_loaded_sources(has_events=false) %}
        when file_labels.stay_key is not null then file_labels.label
        {%- endif %}
        when hours.hour >= stays.onset_hour - {{ get_label_lead_hours() }} then 1
        else 0
    end as label
from {{ ref('int_observations') }} as hours
inner join {{ ref('int_candidates') }} as stays on hours.stay_key = stays.stay_key
{%- if get_loaded_sources(has_events=false) %}
left join {{ ref_or_existing('features', 'int_file_labels', has_events=false) }} as file_labels on hours.stay_key = file_labels.stay_key and hours.hour = file_labels.hour
{%- endif %}
where
    not stays.is_first_episode_only
    and not stays.is_septic_on_arrival
    and coalesce(hours.hour <= stays.onset_hour + {{ get_hours_kept_after_onset() }}, true)
