-- One row per stay, hour, component and reference that differs from ours, with the first cause that the records show.
with scores as (
    unpivot (select * from side_by_side inner join mimic.sofa_hourly using (stay_id, hour))
    on (respiration, mc_resp, ricu_resp) as respiration,
    (coagulation, mc_coag, ricu_coag) as coagulation,
    (liver, mc_liver, ricu_liver) as liver,
    (cardiovascular, mc_cardio, ricu_cardio) as cardiovascular,
    (cns, mc_cns, ricu_cns) as cns,
    (renal, mc_renal, ricu_renal) as renal
    into name component value ours, "mimic-code", ricu
),

paired as (
    select
        *,
        list_contains(list(ours) over nearby, theirs) as is_shifted,
        min(ours) over nearby < max(ours) over nearby or list_contains(list(theirs) over nearby, ours) as is_changing
    from (unpivot scores on "mimic-code", ricu into name reference value theirs)
    window nearby as (partition by reference, component, stay_id order by hour rows between 2 preceding and 1 following)
),

gases as (
    select * from int_blood_gases where pao2 is not null
),

urine as (
    select stay_id, hour, is_irrigated, coalesce(sum(covered_seconds) over last_day, 0) / 3600 as covered_hours
    from int_stay_hours left join int_urine_hours using (stay_id, hour)
    window last_day as (partition by stay_id order by hour rows 23 preceding)
),

events as (
    select *, hour_of(icu_in_at, measured_at) as hour
    from int_events inner join mimic.stays using (patient_id)
),

pressor_rows as (
    select *, unnest(range(hour_of(icu_in_at, starttime), hour_of(icu_in_at, endtime) + 1)) as hour
    from (
        select subject_id, itemid, starttime, endtime, rate, statusdescription from raw_mimic3.inputevents_mv
        union all
        select subject_id, itemid, charttime, charttime, rate, stopped from raw_mimic3.inputevents_cv
    )
    inner join mimic.stays on subject_id = patient_id
    where itemid::varchar in (select item_id from dictionary.items where variable similar to 'dopamine|dobutamine|.*epinephrine')
),

facts (stay_id, hour, fact) as (
    select stay_id, hour, 'venous' from gases where not is_arterial
    union select stay_id, hour, 'no fio2' from gases where is_arterial and fio2 is null
    union select stay_id, hour, 'pure oxygen' from gases where is_arterial and fio2 = 1
    union select stay_id, hour, 'room air' from gases inner join ricu_input_pafi on stay_id = icustay_id
    where abs(hr - hour) <= 1 and abs(pafi - pao2 / 0.21) < 1 and fio2 > 0.21
    union select icustay_id, hr, 'ricu pairs differently' from ricu_input_pafi
    where not exists (from gases where stay_id = icustay_id and abs(hr - hour) <= 1 and abs(pafi - pao2_fio2_ratio) < 1)
    union select stay_id, hour, 'not in mimic-code' from gases
    where pao2_fio2_ratio is not null and not exists (
        from mc_pivoted_bg_art where stay_id = icustay_id and charttime = measured_at and pao2fio2ratio is not null
    )
    union select stay_id, hour, 'partial gcs' from int_gcs where is_partial
    union select stay_id, hour, 'intubated' from int_gcs where is_intubated
    union select stay_id, hour, 'irrigated' from urine where is_irrigated
    union select stay_id, hour, 'uncovered' from urine where covered_hours < 22
    union select stay_id, hour, 'scaled' from urine where covered_hours <> 24
    union select stay_id, hour, 'nephrostomy' from events where code in ('41184', '44676')
    union select stay_id, hour, 'before mimic-code starts' from events inner join mc_icustay_hours on stay_id = icustay_id
    where hr = 0 and measured_at <= endtime - interval 1 hour
    union select stay_id, hour, 'rewritten' from pressor_rows where statusdescription = 'Rewritten'
    union select stay_id, hour_of(icu_in_at, charttime), 'milrinone'
    from all_inputevents_cv inner join mimic.stays on stay_id = icustay_id where itemid = 30125
    union select stay_id, hour, 'discontinued' from pressor_rows where statusdescription = 'D/C''d'
    union select stay_id, hour, 'float error' from pressor_rows where rate > 0.1 and rate < 0.1000001
    union select stay_id, last_hour, 'no rate' from int_pressor_rates where rate_mcg_kg_min is null
    union select stay_id, hour_of(icu_in_at, started_at), 'first hour'
    from int_pressor_rates inner join mimic.stays using (stay_id)
    where first_hour is null or first_hour > hour_of(icu_in_at, started_at)
),

-- The references' windows reach up to two hours further back than ours, and urine's spans two days.
differences as (
    select
        paired.*,
        (
            select coalesce(list(distinct fact), []) from facts
            where
                facts.stay_id = paired.stay_id
                and facts.hour between paired.hour - if(fact in ('irrigated', 'nephrostomy'), 50, 26) and paired.hour + 1
        ) as found
    from paired
    where ours <> theirs
)

select
    *,
    coalesce(case
        when component = 'respiration' and reference = 'mimic-code' and theirs < ours and ours < 3 and is_ventilated
            then 'A ventilated ratio of 200 to 399 scores 0'
        when component = 'renal' and theirs > greatest(ours, 2) and 'irrigated' in found
            then 'Urine is scored during bladder irrigation'
        when component = 'renal' and theirs > greatest(ours, 2) and 'uncovered' in found
            then 'Uncharted urine counts as none'
        when is_shifted then 'A change comes an hour or two apart'
        when component = 'respiration' then case
            when theirs > ours and 'venous' in found then 'A venous gas is scored'
            when reference = 'mimic-code' and theirs < ours and 'pure oxygen' in found then 'An FiO2 of 100% is discarded'
            when reference = 'ricu' and theirs < ours and 'room air' in found then 'A charted FiO2 is missed for room air'
            when reference = 'ricu' and theirs > ours and 'no fio2' in found then 'A gas with no FiO2 is scored'
            when reference = 'ricu' and 'ricu pairs differently' in found then 'A gas is paired with another FiO2'
            when reference = 'mimic-code' and theirs < ours and 'not in mimic-code' in found then 'A gas gets no FiO2'
            when least(ours, theirs) = 2 then 'Ventilation is judged differently'
        end
        when component = 'cardiovascular' and theirs > ours then case
            when reference = 'ricu' and 'rewritten' in found then 'A rewritten infusion counts'
            when reference = 'ricu' and 'float error' in found then 'A rate stored as 0.1000000015 is above 0.1'
            when reference = 'ricu' and theirs = 2 and 'milrinone' in found then 'Milrinone is scored'
            when 'first hour' in found then 'The first hour of an infusion counts'
            when reference = 'ricu' and theirs > 1 and 'discontinued' in found
                then 'A stopped infusion runs until its order is closed'
        end
        when component = 'cardiovascular' and theirs < ours and 'no rate' in found then 'An amount with no rate is not scored'
        when component = 'cns' and 'partial gcs' in found then 'A partial GCS is completed differently'
        when component = 'cns' and reference = 'ricu' and theirs > ours and 'intubated' in found
            then 'The last GCS before intubation is carried past it'
        when component = 'renal' and greatest(ours, theirs) > 2 then case
            when theirs > ours and 'nephrostomy' in found then 'Nephrostomy drains are not counted as urine'
            when 'scaled' in found then 'Urine is not scaled to the time it covers'
        end
        when reference = 'mimic-code' and theirs < ours and 'before mimic-code starts' in found
            then 'Values from before the first heart rate are missed'
    end, case when is_changing then 'A change comes an hour or two apart' end) as cause
from differences
