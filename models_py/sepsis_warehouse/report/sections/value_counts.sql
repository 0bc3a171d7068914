-- One row per row of `scored_stays`: the number of values in each column of the stay's hourly
-- observations, up to its last scored hour.
select
    scored_stays.row_index,
    count(columns(observed.*))
from {observations_hourly} as observed
inner join scored_stays on observed.stay_id = scored_stays.stay_id and observed.hour <= scored_stays.last_hour
group by scored_stays.row_index
