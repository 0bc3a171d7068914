-- One row per hour of the early task, as in labels_hourly, but around the onset of septic shock.
{{ config(materialized='recorded_view') }}

select
    hours.stay_key,
    hours.hour,
    case when hours.hour >= stays.onset_hour - {{ get_label_lead_hours() }} then 1 else 0 end as label
from {{ ref('observations_hourly') }} as hours
inner join {{ ref('shock_modelling_stays') }} as stays on hours.stay_key = stays.stay_key
where not stays.is_septic_shock or (stays.is_onset_known and hours.hour <= stays.onset_hour + {{ get_hours_kept_after_onset() }})
