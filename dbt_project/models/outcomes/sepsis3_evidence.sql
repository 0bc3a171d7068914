-- One row per episode and SOFA component, or per stay with no episode: the evidence for the stay's label.
{{ config(materialized='recorded_view') }}

with components as (
    select listed.* from (
        values (1, 'respiration'), (2, 'coagulation'), (3, 'liver'), (4, 'cardiovascular'), (5, 'cns'), (6, 'renal')
    ) as listed (component_number, component)
),

-- Records close enough to a stay to pair into one of its episodes.
{% set max_pairing_hours = 'greatest(definitions.culture_to_antibiotic_hours, definitions.antibiotic_to_culture_hours)' %}
search_windows as (
    select
        stays.stay_key,
        stays.patient_key,
        definitions.cultures,
        stays.icu_in_at - interval '24' hour as opens_at,
        least({{ add_hours('stays.ended_at', max_pairing_hours) }}, stays.timed_death_at) as closes_at
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('int_definitions') }} as definitions on stays.source = definitions.source and definitions.definition_id = 0
),

antibiotics as (
    select
        search_windows.stay_key,
        min(courses.started_at) as first_at,
        {{ latest_value('courses.antibiotic', seconds_between('courses.started_at', 'search_windows.opens_at')) }} as antibiotic
    from search_windows
    inner join {{ ref('int_antibiotic_courses') }} as courses on search_windows.patient_key = courses.patient_key
    where courses.started_at between search_windows.opens_at and search_windows.closes_at
    group by search_windows.stay_key
),

cultures as (
    select
        search_windows.stay_key,
        min(cultures.taken_at) as first_at,
        {{ latest_value('cultures.specimen', seconds_between('cultures.taken_at', 'search_windows.opens_at')) }} as specimen
    from search_windows
    inner join {{ ref('int_cultures') }} as cultures on search_windows.patient_key = cultures.patient_key
    where
        cultures.taken_at between search_windows.opens_at and search_windows.closes_at
        and {{ is_qualifying_culture('cultures.kind', 'search_windows.cultures') }}
    group by search_windows.stay_key
),

evidence as (
    select
        labels.stay_key,
        labels.is_sepsis,
        episodes.episode_number,
        case
            when labels.unknown_reason is not null then 'Cannot be judged: ' || reasons.description
            when episodes.is_sepsis_episode and windows.cultures = 'none' then 'Sepsis, by antibiotics without a culture: SOFA rose by 2 or more'
            when episodes.is_sepsis_episode then 'Sepsis: SOFA rose by 2 or more'
            when episodes.qualifies and labels.is_sepsis then 'SOFA rose by 2 or more, after the episode that gives the label'
            when episodes.qualifies then 'SOFA rose by 2 or more, but only the first episode counts'
            when episodes.continues_earlier_sepsis then 'The episode continues sepsis that began in an earlier ICU stay'
            when episodes.sofa_rise is not null then 'SOFA rose by less than 2'
            when episodes.stay_key is not null then 'The window has no ICU hour to compare with a baseline'
            when cohort.has_early_suspicion then 'No episode in this stay: suspicion began more than 24 hours before it'
            when windows.cultures = 'none' and antibiotics.stay_key is null then 'No episode: no new antibiotic'
            when windows.cultures = 'none' then 'No episode: antibiotics were given too briefly, or began outside the stay'
            when antibiotics.stay_key is null and cultures.stay_key is null then 'No episode: no new antibiotic and no culture'
            when antibiotics.stay_key is null then 'No episode: a culture, but no new antibiotic'
            when cultures.stay_key is null then 'No episode: a new antibiotic, but no culture'
            else 'No episode: no antibiotic and culture make a pair that starts one in this stay'
        end as verdict,
        episodes.suspected_at,
        episodes.time_precision,
        coalesce(episodes.antibiotic, antibiotics.antibiotic) as antibiotic,
        coalesce(episodes.antibiotic_at, antibiotics.first_at) as antibiotic_at,
        case when episodes.stay_key is null then cultures.specimen else episodes.specimen end as specimen,
        coalesce(episodes.culture_at, cultures.first_at) as culture_at,
        episodes.baseline_hour,
        episodes.baseline_sofa,
        episodes.rise_hour,
        episodes.sofa,
        episodes.rests_on_first_measurement,
        components.component_number,
        greatest(baseline.points, prior_labs.points, case when components.component is not null then 0 end) as baseline_points,
        at_rise.points,
        nullif(
            concat_ws(', ', 'earlier ' || prior_labs.variable || {{ format_measurement('', 'prior_labs.value') }}, nullif(baseline.measurements, '')), ''
        ) as baseline_values,
        nullif(at_rise.measurements, '') as rise_values,
        components.component
    from {{ ref('sepsis3') }} as labels
    inner join {{ ref('cohort') }} as cohort on labels.stay_key = cohort.stay_key
    left join {{ source('dictionary', 'unknown_reasons') }} as reasons on labels.unknown_reason = reasons.reason
    inner join search_windows as windows on labels.stay_key = windows.stay_key
    left join antibiotics on labels.stay_key = antibiotics.stay_key
    left join cultures on labels.stay_key = cultures.stay_key
    left join {{ ref('suspected_infection') }} as episodes on labels.stay_key = episodes.stay_key
    left join components on episodes.sofa_rise is not null
    left join {{ ref('int_carried_baselines') }} as carried
        on
            carried.definition_id = 0
            and episodes.stay_key = carried.stay_key
            and episodes.episode_number = carried.episode_number
            and case when episodes.baseline_hour is null then episodes.baseline_sofa end = carried.sofa
    left join {{ ref('int_sofa_components') }} as baseline
        on
            coalesce(carried.earlier_stay_key, labels.stay_key) = baseline.stay_key
            and coalesce(carried.earlier_hour, episodes.baseline_hour) = baseline.hour
            and components.component = baseline.component
    left join {{ ref('int_prior_labs') }} as prior_labs
        on
            prior_labs.definition_id = 0
            and episodes.stay_key = prior_labs.stay_key
            and episodes.episode_number = prior_labs.episode_number
            and components.component = prior_labs.component
            and coalesce(episodes.baseline_hour < prior_labs.replaced_in_hour, true)
            and (carried.stay_key is null or baseline.measured_points is null)
    left join {{ ref('int_sofa_components') }} as at_rise
        on labels.stay_key = at_rise.stay_key and episodes.rise_hour = at_rise.hour and components.component = at_rise.component
)

select
    stay_key,
    is_sepsis,
    episode_number,
    verdict,
    suspected_at,
    time_precision,
    antibiotic,
    antibiotic_at,
    specimen,
    culture_at,
    baseline_hour,
    baseline_sofa,
    rise_hour,
    sofa,
    rests_on_first_measurement,
    component_number,
    component,
    baseline_points,
    points,
    points - baseline_points as points_risen,
    baseline_values,
    rise_values
from evidence
