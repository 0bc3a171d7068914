-- One row per group of `group_stays` and sixth hour. Quartiles are NULL below $min_patient_count patients.
with scores as (
    select stays.group_index, hours.hour, hours.sofa, (stays.source, stays.patient_id) as patient
    from group_stays as stays
    inner join icu.sofa_hourly as hours
        on stays.source = hours.source and stays.stay_id::varchar = hours.stay_id
    where hours.hour <= $last_hour and hours.hour % 6 = 0 and hours.sofa is not null
),

summaries as (
    select
        group_index,
        hour,
        count(*) as stay_count,
        case
            when count(distinct patient) >= $min_patient_count then quantile_cont(sofa, [0.25, 0.5, 0.75])
        end as quartiles
    from scores
    group by group_index, hour
)

select
    group_index,
    hour,
    coalesce(stay_count, 0) as stays,
    quartiles[2] as median,
    quartiles[1] as q1,
    quartiles[3] as q3
from (select distinct group_index from group_stays)
cross join generate_series(0, $last_hour, 6) as hours (hour)
left join summaries using (group_index, hour)
order by group_index, hour
