-- One row per challenge file. SepsisLabel turns 1 six hours before onset (Reyna et al. 2020), so a record
-- that opens on a 1 hides when sepsis began.
with labelled as (
    select
        stay_id,
        min(hospital) as hospital,
        min(hour) as first_hour,
        max(hour) as last_hour,
        count(*) as recorded_hours,
        max(label) = 1 as is_sepsis,
        min(case when label = 1 then hour end) as first_positive_hour
    from {{ ref('stg_physionet_records') }}
    group by stay_id
),

demographics as (
    select
        stay_id,
        max(age_years) as age_years,
        max(is_male) = 1 as is_male
    from {{ ref('physionet_observations_hourly') }}
    group by stay_id
)

select
    labelled.stay_id,
    labelled.hospital,
    demographics.age_years,
    demographics.is_male,
    labelled.first_hour,
    labelled.last_hour,
    labelled.recorded_hours,
    labelled.is_sepsis,
    labelled.first_positive_hour + {{ get_label_lead_hours() }} as onset_hour,
    coalesce(labelled.first_positive_hour > labelled.first_hour, false) as is_onset_known
from labelled
inner join demographics on labelled.stay_id = demographics.stay_id
