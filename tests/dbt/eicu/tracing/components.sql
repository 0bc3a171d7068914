-- One row per stay, hour and component that ricu scores and we score otherwise, with the first cause that the records show.
with scores as (
    unpivot (
        from eicu.sofa_hourly
        inner join (select stay_id, hour, columns(* exclude (stay_id, hour)) as "ricu_\0" from ricu_sofa) using (stay_id, hour)
    )
    on (respiration, ricu_respiration) as respiration,
    (coagulation, ricu_coagulation) as coagulation,
    (liver, ricu_liver) as liver,
    (cardiovascular, ricu_cardiovascular) as cardiovascular,
    (cns, ricu_cns) as cns,
    (renal, ricu_renal) as renal
    into name component value ours, theirs
),

paired as (
    select
        *,
        list_contains(list(ours) over nearby, theirs) as is_shifted,
        min(ours) over wider < max(ours) over wider or list_contains(list(theirs) over wider, ours) as is_changing
    from scores
    window
        nearby as (partition by component, stay_id order by hour range between 2 preceding and 1 following),
        wider as (partition by component, stay_id order by hour range between 3 preceding and 3 following)
),

urine as (
    select stay_id, hour, is_irrigated, coalesce(sum(covered_seconds) over last_day, 0) / 3600 as covered_hours
    from int_stay_hours left join int_urine_hours using (stay_id, hour)
    window last_day as (partition by stay_id order by hour rows 23 preceding)
),

rates as (
    select *, hour_of(icu_in_at, started_at) as hour from int_pressor_rates inner join eicu.stays using (stay_id)
),

-- Rows that eICU files under another unit stay of the admission, in this stay's hours.
other_stays as (
    select own.patientunitstayid as stay_id, floor((minutes - other.hospitaladmitoffset + own.hospitaladmitoffset) / 60) as hour, component
    from (
        select patientunitstayid, labresultoffset as minutes, case labname
            when 'platelets x 1000' then 'coagulation' when 'total bilirubin' then 'liver' when 'creatinine' then 'renal' when 'paO2' then 'respiration'
        end as component from raw_eicu.lab
        union all select patientunitstayid, intakeoutputoffset, 'renal' from raw_eicu.intakeoutput where celllabel ilike '%urin%'
        union all select patientunitstayid, observationoffset, 'cardiovascular' from raw_eicu.vitalaperiodic where noninvasivemean < 70
        union all select patientunitstayid, observationoffset, 'cardiovascular' from raw_eicu.vitalperiodic where systemicmean < 70
        union all select patientunitstayid, infusionoffset, 'cardiovascular' from raw_eicu.infusiondrug
        union all select patientunitstayid, physicalexamoffset, 'cns' from raw_eicu.physicalexam where physicalexampath like '%/GCS/%'
        union all select patientunitstayid, nursingchartoffset, case
            when regexp_matches(nursingchartcelltypevallabel, 'Glasgow|Response') then 'cns'
            when regexp_matches(nursingchartcelltypevallabel || nursingchartcelltypevalname, 'MAP|BP Mean') and try_cast(nursingchartvalue as double) < 70 then 'cardiovascular'
        end from raw_eicu.nursecharting
    )
    inner join raw_eicu.patient as other using (patientunitstayid)
    inner join raw_eicu.patient as own on own.patienthealthsystemstayid = other.patienthealthsystemstayid and own.patientunitstayid <> other.patientunitstayid
    where component is not null
),

facts (stay_id, hour, fact) as (
    select stay_id, hour, 'other stay, ' || component from other_stays
    union select stay_id, unnest(generate_series(first_hour, last_hour)), 'no charted rate' from rates where rate is null and rate_units_min is null and is_volume is not true and is_per_kg is null
    union select stay_id, hour, 'revised, ' || variable from int_event_versions where superseded_at is not null
    union select patientunitstayid, floor(observationoffset / 60), 'low reading' from raw_eicu.vitalperiodic where systemicmean < 70
    union select patientunitstayid, floor(observationoffset / 60), 'low reading' from raw_eicu.vitalaperiodic where noninvasivemean < 70
    union select patientunitstayid, floor(nursingchartoffset / 60), 'charted low' from raw_eicu.nursecharting
    where regexp_matches(nursingchartcelltypevallabel || nursingchartcelltypevalname, 'MAP|BP Mean') and try_cast(nursingchartvalue as double) < 70
    union select stay_id, hour, 'volume' from rates where is_volume
    union select stay_id, hour, 'first hour' from rates where first_hour is null or first_hour > hour
    union select patientunitstayid, floor(infusionoffset / 60), 'no unit or brand' from raw_eicu.infusiondrug
    where regexp_matches(lower(drugname), 'levophed|epi|dopa|dobu') and not regexp_matches(lower(drugname), '^(norepi|epineph|dopamine|dobutamine).*\(.+\)$')
    union select patientunitstayid, floor(infusionoffset / 60), 'no weight' from raw_eicu.infusiondrug
    where regexp_matches(lower(drugname), 'epi|dopa|dobu') and drugname not like '%/kg/%' and patientweight is null
    union select patientunitstayid, floor(nursingchartoffset / 60), 'other gcs' from raw_eicu.nursecharting
    where regexp_matches(nursingchartcelltypevallabel, 'Score \(Glasgow|Response|Eye Opening')
    union select patientunitstayid, floor(physicalexamoffset / 60), 'other gcs' from raw_eicu.physicalexam where physicalexampath like '%/GCS/%'
    union select patientunitstayid, greatest(floor(nursingchartoffset / 60), 0), 'sedated' from all_nursecharting
    where nursingchartcelltypevalname = 'Sedation Score' and try_cast(nursingchartvalue as double) <= -3
    union select stay_id, hour, 'partial gcs' from int_gcs where is_partial
    union select stay_id, hour, 'no fio2' from int_blood_gases where pao2 is not null and fio2 is null
    union select stay_id, hour, 'before admission' from int_blood_gases where hour < 0
    union select stay_id, hour, 'other fio2' from int_blood_gases as gases where pao2 is not null and exists (
        from int_stay_events as settings
        where settings.stay_id = gases.stay_id and variable = 'fio2' and value <> gases.fio2 and abs(settings.hour - gases.hour) <= 2
    )
    union select stay_id, hour, 'old fio2' from int_blood_gases as gases where pao2_fio2_ratio is not null and not exists (
        from (
            select patientunitstayid, labresultoffset as minutes, labresult as percent from raw_eicu.lab where labname = 'FiO2'
            union all
            select patientunitstayid, respchartoffset, try_cast(respchartvalue as double) from raw_eicu.respiratorycharting
            where respchartvaluelabel = 'FiO2'
        )
        where patientunitstayid = stay_id and percent >= 21 and floor(minutes / 60) between hour - 2 and hour
    )
    union select patientunitstayid, floor(labresultoffset / 60), 'few platelets' from raw_eicu.lab where labname like 'platelets%' and labresult < 5
    union select patientunitstayid, floor(labresultoffset / 60), 'after discharge' from raw_eicu.lab inner join raw_eicu.patient using (patientunitstayid)
    where labresultoffset > unitdischargeoffset
    union select patientunitstayid, floor(intakeoutputoffset / 60), 'after discharge'
    from raw_eicu.intakeoutput inner join raw_eicu.patient using (patientunitstayid) where intakeoutputoffset > unitdischargeoffset
    union select patientunitstayid, floor(intakeoutputoffset / 60), 'large urine' from raw_eicu.intakeoutput
    where celllabel = 'Urine' and cellvaluenumeric > 2000
    union select stay_id, hour, 'infusion' from rates
    union select stay_id, hour, 'irrigated' from urine where is_irrigated
    union select stay_id, hour, 'uncovered' from urine where covered_hours < 22
    union select stay_id, hour, 'scaled' from urine where covered_hours <> 24
    union select patientunitstayid, floor(intakeoutputoffset / 60), 'other urine' from raw_eicu.intakeoutput
    where celllabel not in ('Urine', 'URINE CATHETER') and regexp_matches(lower(celllabel), 'urin|foley|void|cath') and cellpath like '%Output%'
),

-- ricu's windows reach up to two hours further back than ours, and urine's span two days.
differences as (
    select
        paired.*,
        (
            select coalesce(list(distinct fact), []) from facts
            where
                facts.stay_id = paired.stay_id
                and facts.hour between paired.hour - if(fact in ('irrigated', 'other urine', 'large urine', 'other stay, renal'), 50, if(fact = 'sedated', 35, 29)) and paired.hour + 1
        ) as found
    from paired
    where ours <> theirs
)

select
    *,
    coalesce(case
        when 'other stay, ' || component in found then 'Rows of another unit stay of the admission are not read'
        when component = 'renal' and theirs > greatest(ours, 2) and 'other urine' in found then 'Urine under other names is missed'
        when component = 'renal' and theirs > greatest(ours, 2) and 'irrigated' in found then 'Urine is scored despite irrigation or unmeasured voids'
        when component = 'renal' and theirs > greatest(ours, 2) and 'uncovered' in found then 'Uncharted urine counts as none'
        when component = 'renal' and theirs > greatest(ours, 2) and 'large urine' in found then 'Over 2,000 mL of urine at once is dropped'
        when theirs > ours and 'revised, ' || case component
            when 'respiration' then 'pao2' when 'coagulation' then 'platelets' when 'liver' then 'bilirubin' when 'renal' then 'creatinine'
        end in found then 'A result counts after its correction'
        when is_shifted then 'A change comes an hour or two apart'
        when component = 'respiration' then case
            when theirs > ours and 'no fio2' in found then 'A gas with no FiO2 is scored'
            when theirs < ours and 'old fio2' in found then 'A charted FiO2 is missed for room air'
            when least(ours, theirs) = 2 or 'before admission' in found and least(ours, theirs) = 3 then 'Ventilation is judged differently'
            when 'other fio2' in found then 'A gas is paired with another FiO2'
        end
        when component = 'cardiovascular' then case
            when theirs = 1 and ours = 0 and 'low reading' in found then 'One low reading of the monitor scores'
            when theirs < ours and ours > 1 and 'no charted rate' in found and 'no unit or brand' not in found then 'A pressor with no charted rate is missed'
            when theirs = 0 and ours = 1 and 'charted low' in found then 'Pressures that nurses chart are not read'
            when theirs > ours and 'volume' in found then 'A rate in mL/h is given a concentration'
            when theirs > ours and 'first hour' in found then 'The first hour of an infusion counts'
            when theirs < ours and 'no unit or brand' in found then 'A pressor with no unit, or under its brand, is missed'
            when theirs < ours and 'no weight' in found then 'A pressor with no weight in its own row is missed'
            when greatest(ours, theirs) > 1 and 'infusion' in found then 'A charted rate is held for another time'
        end
        when component = 'coagulation' and ours = 4 and 'few platelets' in found then 'Platelets under 5 are dropped'
        when component = 'cns' then case
            when theirs < ours and 'sedated' in found then 'A sedated patient scores 0'
            when 'other gcs' in found then 'A GCS under other names is missed'
            when 'partial gcs' in found then 'A partial GCS is completed differently'
        end
        when component = 'renal' and greatest(ours, theirs) > 2 and 'scaled' in found then 'Urine is not scaled to the time it covers'
    end, case
        when theirs > ours and 'after discharge' in found then 'A value from after discharge counts'
        when is_changing then 'A change comes an hour or two apart'
    end) as cause
from differences
