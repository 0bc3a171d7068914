-- One row per stay, hour and component of the MIMIC-IV demo that mimic-code also scores, with the first cause of a difference.
-- Its hours end on the clock's hour, so each is paired with ours that ends nearest to it.
with side_by_side as (
    select ours.*, theirs.* exclude (stay_id, respiration, coagulation, liver, cardiovascular, cns, renal)
    from mimic.sofa_hourly as ours
    left join their_sofa as theirs
        on theirs.stay_id = ours.stay_id and epoch(ours.ended_at - theirs.endtime) between -1799 and 1800
),

scores as (
    from side_by_side unpivot include nulls (
        (ours, theirs) for component in (
            (respiration, respiration_24hours) as respiration,
            (coagulation, coagulation_24hours) as coagulation,
            (liver, liver_24hours) as liver,
            (cardiovascular, cardiovascular_24hours) as cardiovascular,
            (cns, cns_24hours) as cns,
            (renal, renal_24hours) as renal
        )
    )
),

paired as (
    select
        stay_id, hour, component, ours, theirs,
        case component
            when 'respiration' then pao2_fio2_ratio
            when 'coagulation' then platelets
            when 'liver' then bilirubin
            when 'cardiovascular' then mean_arterial_pressure
            when 'cns' then gcs
            else creatinine
        end as our_value,
        list_contains(list(ours) over nearby, theirs) or list_contains(list(theirs) over nearby, ours) as is_shifted
    from scores
    window nearby as (partition by component, stay_id order by hour rows between 1 preceding and 1 following)
),

events as (
    select *, hour_of(icu_in_at, measured_at) as hour
    from int_events inner join mimic.stays using (patient_id)
),

their_starts as (
    select stay_id, min(starttime) as their_start_at from their_sofa group by stay_id
),

urine as (
    select stay_id, hour, is_irrigated, coalesce(sum(covered_seconds) over last_day, 0) / 3600 as covered_hours
    from int_stay_hours left join int_urine_hours using (stay_id, hour)
    window last_day as (partition by stay_id order by hour rows 23 preceding)
),

facts (stay_id, hour, fact) as (
    select stay_id, hour, 'early value ' || value
    from (
        select stay_id, hour, measured_at, value from int_organ_readings
        union all
        select stay_id, hour, measured_at, value from events where variable = 'mean_arterial_pressure'
    )
    inner join their_starts using (stay_id) where measured_at <= their_start_at or hour < 0
    union select stay_id, hour_of(icu_in_at, started_at), 'first hour'
    from int_pressor_rates inner join mimic.stays using (stay_id)
    where first_hour is null or counts_from > started_at
    union select stay_id, min(hour), 'averaged pressure' from events where variable = 'mean_arterial_pressure'
    group by stay_id, measured_at having min(value) < 70 and avg(value) >= 70
    union select stay_id, hour, 'implausible pressure' from events
    where variable = 'mean_arterial_pressure' and value is null and charted_number between 1 and 69
    union select stay_id, hour, 'partial gcs' from int_gcs where is_partial
    union select stay_id, hour, 'irrigated' from urine where is_irrigated
    union select stay_id, hour, 'uncovered' from urine where covered_hours < 22
    union select stay_id, hour, 'scaled' from urine where covered_hours <> 24
    union select stay_id, hour, 'ventilation differs' from int_blood_gases as gases
    where pao2_fio2_ratio < 200 and is_ventilated <> exists (
        from their_ventilation
        where stay_id = gases.stay_id and ventilation_status = 'InvasiveVent' and measured_at between starttime and endtime
    )
),

-- Their window reaches up to an hour further back than ours, and urine's spans two days.
differences as (
    select
        paired.*,
        (
            select coalesce(list(distinct fact), []) from facts
            where
                facts.stay_id = paired.stay_id
                and facts.hour between paired.hour - if(fact = 'irrigated', 50, 25) and paired.hour + 1
        ) as found
    from paired
    where ours <> theirs
)

select
    stay_id, hour, component, ours, theirs,
    case
        when is_shifted then 'A change comes an hour apart'
        when theirs < ours and ('early value ' || our_value) in found then 'Values from before its first hour are missed'
        when component = 'respiration' and 'ventilation differs' in found then 'Ventilation is judged differently'
        when component = 'cardiovascular' then case
            when theirs > greatest(ours, 1) and 'first hour' in found then 'The first hour of an infusion counts'
            when (ours, theirs) = (1, 0) and 'averaged pressure' in found then 'Pressures of one moment are averaged'
            when (ours, theirs) = (0, 1) and 'implausible pressure' in found then 'A pressure below 15 mmHg counts'
        end
        when component = 'cns' and 'partial gcs' in found then 'A partial GCS is completed differently'
        when component = 'renal' and greatest(ours, theirs) > 2 then case
            when 'irrigated' in found then 'Urine is scored during bladder irrigation'
            when 'uncovered' in found then 'Gaps in urine charting are judged differently'
            when 'scaled' in found then 'Urine is scaled to another time'
        end
    end as cause
from differences
union all by name
select * exclude (our_value, is_shifted) from paired where ours = theirs
