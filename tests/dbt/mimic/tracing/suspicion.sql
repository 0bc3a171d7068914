-- One row per stay and reference whose first suspicion in the stay falls in another hour than ours, with the cause.
with references_pairs as (
    select
        stay_id,
        'mimic-code' as reference,
        hour_of(icu_in_at, suspected_infection_time) as hour,
        hour_of(icu_in_at, antibiotic_time) as antibiotic_hour,
        hour_of(icu_in_at, suspected_infection_time) as culture_hour
    from mc_suspicion_of_infection inner join mimic.stays on stay_id = icustay_id
    union all
    select icustay_id, 'ricu', hr, abx_time, samp_time from ricu_susp_inf
),

their_first as (
    select
        stay_id,
        reference,
        min(hour) as theirs,
        arg_min(culture_hour, (hour, culture_hour)) as their_culture_hour,
        arg_min(antibiotic_hour, (hour, antibiotic_hour)) as their_antibiotic_hour
    from references_pairs inner join mimic.stays using (stay_id)
    where hour between -24 and icu_days * 24
    group by all
),

cultures as (
    select stay_id, kind, is_timed, hour_of(icu_in_at, taken_at) as hour
    from int_cultures inner join mimic.stays using (patient_id)
),

differences as (
    select *, suspected_hour as ours
    from mimic.stays
    cross join (values ('mimic-code'), ('ricu')) as tools (reference)
    left join (from mimic.suspected_infection where episode_number = 1) as episodes using (stay_id)
    left join their_first using (stay_id, reference)
    where suspected_hour is distinct from theirs
),

described as (
    select
        *,
        theirs < coalesce(ours, 'infinity'::double) as is_earlier,
        (
            select list(kind) from cultures
            where cultures.stay_id = differences.stay_id and cultures.hour = their_culture_hour and is_timed
        ) as timed_kinds,
        -- ricu puts a date at noon.
        (
            select list(kind) from cultures
            where
                cultures.stay_id = differences.stay_id and not is_timed
                and cultures.hour between their_culture_hour - 13 and their_culture_hour
        ) as dated_kinds,
        exists (
            from int_episodes as earlier
            where
                earlier.stay_id = differences.stay_id and earlier.definition_id = 0 and earlier.episode_number is null
        ) as has_earlier_episode,
        exists (
            from int_antibiotic_courses as courses
            where
                courses.patient_id = differences.patient_id and courses.is_administration
                and abs(hour_of(icu_in_at, started_at) - their_antibiotic_hour) <= 48
        ) as is_their_drug_administered,
        exists (
            from mc_suspicion_of_infection
            where icustay_id = stay_id and next24_charttime = culture_at and suspected_infection_time < culture_at
        ) as has_earlier_culture,
        exists (
            from all_prescriptions
            where
                subject_id = differences.patient_id and icustay_id is null
                and startdate = date_trunc('day', antibiotic_at) and contains(lower(drug), antibiotic)
        ) as has_no_stay_id
    from differences
)

select
    *,
    case
        when is_earlier and list_distinct(coalesce(timed_kinds, dated_kinds)) = ['other']
            then 'A screen or serology counts as a culture'
        when is_earlier and has_earlier_episode and theirs = their_culture_hour
            then 'An infection suspected before the stay is suspected again'
        when timed_kinds is null and dated_kinds is not null
            then 'A culture with only a date is given another time'
        when reference = 'ricu' and is_earlier and theirs < their_culture_hour and time_precision = 'culture_time'
            then 'A prescription with only a date is given another time'
        when is_earlier and is_their_drug_administered then 'A prescription pairs where its first administration does not'
        when not is_earlier or theirs is null then case
            when reference = 'ricu' and has_no_stay_id then 'A prescription with no stay id is dropped'
            when time_precision = 'day' and antibiotic_at < culture_at then 'A prescription''s whole day does not pair'
            when reference = 'mimic-code' and is_administration then 'Administrations are not read'
            when reference = 'mimic-code' and has_earlier_culture then 'Only an earlier culture is paired'
        end
    end as cause
from described
