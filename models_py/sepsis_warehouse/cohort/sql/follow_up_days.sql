-- Per source, the later of days 28 and 90 at which the vital status of most hospital survivors is known.
with covered_days as (
    select source, day
    from icu.stay_summary
    cross join (values (28), (90)) as days (day)
    where is_dead_in_hospital is not true
    group by source, day
    having count_if(days_to_death is not null or follow_up_days >= day) / count(*) > 0.5
)

select source, max(day) from covered_days group by source
