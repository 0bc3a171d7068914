-- How long after the onset of sepsis is the first antibiotic given?
-- All septic MIMIC stays, and the first dose of any systemic antibiotic from 48 hours before onset or suspicion,
-- whichever is earlier. Only a charted administration has a sure time, so a dose after onset is not timed if a course
-- that is known only from its prescription may have come first.
-- Sicker patients are treated sooner, so the deaths do not measure the effect of delay.
with cases as (
    select
        stays.stay_id,
        keyed.patient_key,
        stays.died_in_hospital,
        episodes.onset_at,
        least(episodes.onset_at, episodes.suspected_at) - interval 48 hour as opens_at,
        greatest(episodes.onset_at, episodes.antibiotic_at) as closes_at
    from mimic.suspected_infection as episodes
    inner join mimic.stays as stays on episodes.stay_id = stays.stay_id
    inner join core.stays as keyed
        on
            cast(stays.stay_id as varchar) = keyed.stay_id
            and keyed.source in (select core_name from meta.sources where source = 'mimic')
    where episodes.is_sepsis_episode
),

first_doses as (
    select
        cases.stay_id,
        min(doses.started_at) as given_at
    from cases
    inner join clinical.int_antibiotic_records as doses on cases.patient_key = doses.patient_key
    where
        doses.is_administration
        and doses.dropped_because is null
        and doses.started_at between cases.opens_at and cases.closes_at
    group by cases.stay_id
),

delays as (
    select
        cases.died_in_hospital,
        case
            when
                first_doses.given_at < cases.onset_at or not exists (
                    select 1 from clinical.int_antibiotic_courses as courses
                    where
                        courses.patient_key = cases.patient_key
                        and not courses.is_administration
                        and courses.started_at < first_doses.given_at
                        and epoch(cases.opens_at - courses.started_at) / 3600 <= courses.treatment_hours
                )
                then epoch(first_doses.given_at - cases.onset_at) / 3600
        end as delay_hours
    from cases
    left join first_doses on cases.stay_id = first_doses.stay_id
)

select
    case
        when delay_hours is null then 'not timed: prescription only'
        when delay_hours < 0 then 'before onset'
        when delay_hours <= 1 then 'within 1 h'
        when delay_hours <= 3 then '1 to 3 h'
        when delay_hours <= 6 then '3 to 6 h'
        else 'over 6 h'
    end as antibiotic,
    count(*) as stays,
    round(100 * count(*) / sum(count(*)) over (), 1) as percent,
    round(median(delay_hours), 1) as median_delay_hours,
    count(*) filter (where died_in_hospital) as deaths
from delays
group by antibiotic
order by min(delay_hours) nulls last
