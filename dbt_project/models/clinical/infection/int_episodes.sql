-- One row per definition, stay and episode of suspected infection (Seymour et al. 2016).
-- A first dose and a culture pair up if they are close enough in either order; the earlier one is the time.
-- A date with no time pairs as a whole day. It takes the time of that day's first timed culture, else the day's start.
-- Nothing that is dated after the patient's death pairs.
-- With cultures=none, a first dose is sufficient if enough doses follow, for enough days. The days are not required of
-- treatment that is still running when the record ends, or that begins around an admission diagnosis of infection.
-- Pairs within 24 hours of an episode's start belong to it, and its first pair describes it.
-- An episode belongs to a stay from 24 hours before ICU admission to the stay's end. Those that came earlier in
-- the same hospital admission are kept, with no episode_number.
{{ config(materialized='recorded_view') }}

with deaths as (
    select source, patient_key, max(timed_death_at) as died_at from {{ ref('int_stays') }} group by source, patient_key
),

cultures as (
    select
        definitions.*,
        cultures.patient_key,
        cultures.taken_at,
        cultures.is_timed,
        cultures.specimen,
        cultures.is_positive,
        min(case when cultures.is_timed then cultures.taken_at end) over (
            partition by definitions.definition_id, cultures.patient_key, cast(cultures.taken_at as date)
        ) as first_timed_culture_at
    from {{ ref('int_definitions') }} as definitions
    inner join {{ ref('int_cultures') }} as cultures
        on definitions.source = cultures.source and definitions.cultures <> 'none' and {{ is_qualifying_culture('cultures.kind', 'definitions.cultures') }}
),

pairs as (
    select
        cultures.definition_id,
        courses.patient_key,
        courses.admission_key,
        courses.antibiotic,
        courses.is_administration,
        courses.started_at,
        courses.is_timed as is_antibiotic_timed,
        cultures.specimen,
        cultures.is_positive,
        cultures.is_timed as is_culture_timed,
        cultures.first_timed_culture_at,
        cultures.paired_cultures = 'every' or cultures.taken_at = min(cultures.taken_at) over (
            partition by cultures.definition_id, courses.patient_key, courses.antibiotic, courses.started_at
        ) as is_paired,
        case
            when cultures.is_timed then cultures.taken_at
            else coalesce(cultures.first_timed_culture_at, cultures.taken_at)
        end as culture_at,
        max(
            case
                when not courses.is_timed and cast(courses.started_at as date) = cast(cultures.taken_at as date)
                    then cultures.first_timed_culture_at
            end
        ) over (
            partition by cultures.definition_id, courses.patient_key, courses.antibiotic, courses.started_at
        ) as imputed_antibiotic_at
    from {{ ref('int_antibiotic_courses') }} as courses
    inner join cultures on courses.patient_key = cultures.patient_key
    inner join deaths on courses.patient_key = deaths.patient_key
    where
        coalesce(greatest(courses.started_at, cultures.taken_at) <= deaths.died_at, true)
        and courses.treatment_hours >= 24 * cultures.min_antibiotic_days
        and {{ seconds_between('cultures.taken_at', 'courses.started_at') }}
        < 3600 * cultures.culture_to_antibiotic_hours + case when cultures.is_timed then 1 else 24 * 3600 end
        and {{ seconds_between('courses.started_at', 'cultures.taken_at') }}
        < 3600 * cultures.antibiotic_to_culture_hours + case when courses.is_timed then 1 else 24 * 3600 end
),

timed_pairs as (
    select
        definition_id,
        patient_key,
        admission_key,
        antibiotic,
        is_administration,
        specimen,
        is_positive,
        is_culture_timed,
        culture_at,
        coalesce(imputed_antibiotic_at, started_at) as antibiotic_at,
        least(coalesce(imputed_antibiotic_at, started_at), culture_at) as suspected_at,
        case
            when not is_culture_timed and first_timed_culture_at is null and culture_at <= started_at then 'day'
            when not is_antibiotic_timed and imputed_antibiotic_at is null and started_at <= culture_at then 'day'
            when imputed_antibiotic_at <= culture_at then 'culture_time'
            when not is_culture_timed and culture_at < started_at then 'culture_time'
            else 'minute'
        end as time_precision
    from pairs
    where is_paired
    union all
    select
        definitions.definition_id,
        courses.patient_key,
        courses.admission_key,
        courses.antibiotic,
        courses.is_administration,
        null as specimen,
        null as is_positive,
        null as is_culture_timed,
        null as culture_at,
        courses.started_at as antibiotic_at,
        courses.started_at as suspected_at,
        case when courses.is_timed then 'minute' else 'day' end as time_precision
    from {{ ref('int_antibiotic_courses') }} as courses
    inner join deaths on courses.patient_key = deaths.patient_key
    inner join {{ ref('int_definitions') }} as definitions on deaths.source = definitions.source
    where
        definitions.cultures = 'none'
        and coalesce(courses.started_at <= deaths.died_at, true)
        and courses.first_day_doses >= definitions.min_antibiotic_doses
        and (courses.treatment_hours >= 24 * definitions.min_antibiotic_days or courses.is_censored or courses.has_infection_diagnosis)
),

ranked_pairs as (
    select
        *,
        row_number() over (
            partition by definition_id, patient_key, suspected_at
            order by
                antibiotic_at, culture_at, time_precision desc, antibiotic, is_culture_timed desc, specimen nulls last,
                is_positive desc nulls last
        ) as pair_rank
    from timed_pairs
),

episode_pairs as (
    select
        *,
        {{ period_start('suspected_at', 24, 'cumulative') }} as episode_started_at
    from ranked_pairs
    where pair_rank = 1
    window cumulative as (
        partition by definition_id, patient_key order by suspected_at rows between unbounded preceding and current row
    )
),

stay_episodes as (
    select
        episode_pairs.*,
        stays.source,
        stays.stay_key,
        stays.icu_in_at,
        episode_pairs.suspected_at >= stays.icu_in_at - interval '24' hour as is_in_stay,
        -- A dose in the emergency department has no admission id, and the wait for a bed can pass a day.
        coalesce(
            episode_pairs.admission_key = stays.admission_key,
            episode_pairs.suspected_at >= stays.hospital_in_at - interval '48' hour
        ) as is_in_admission
    from episode_pairs
    inner join {{ ref('int_stays') }} as stays on episode_pairs.patient_key = stays.patient_key
    where episode_pairs.suspected_at = episode_pairs.episode_started_at and episode_pairs.suspected_at <= stays.ended_at
)

select
    source,
    definition_id,
    stay_key,
    patient_key,
    icu_in_at,
    case
        when is_in_stay
            then cast(row_number() over (partition by definition_id, stay_key, is_in_stay order by suspected_at) as integer)
    end as episode_number,
    suspected_at,
    time_precision,
    antibiotic,
    antibiotic_at,
    is_administration,
    specimen,
    culture_at,
    is_positive
from stay_episodes
where is_in_stay or is_in_admission
