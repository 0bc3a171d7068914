-- Why is this MIMIC stay septic, or not?
-- For each episode: the verdict, the antibiotic, the culture, and SOFA at its baseline and at its rise, with the
-- measurements behind each component. The mart sepsis3_evidence has the same as columns.
-- $stay_id: the ICU stay
with evidence as materialized (
    select
        evidence.*,
        case
            when not episodes.is_administration then ', prescribed from ' || cast(evidence.antibiotic_at as date)
            else ' from ' || evidence.antibiotic_at
        end as antibiotic_start
    from mimic.sepsis3_evidence as evidence
    left join mimic.suspected_infection as episodes
        on evidence.stay_id = episodes.stay_id and evidence.episode_number = episodes.episode_number
    where evidence.stay_id = $stay_id
),

episode_lines as (
    select distinct
        evidence.episode_number,
        line.place,
        line.finding,
        line.detail
    from evidence
    cross join lateral (
        values
        (1, 'verdict', verdict),
        (2, 'suspected', suspected_at || case when time_precision = 'day' then ' (date only)' else '' end),
        (3, 'antibiotic', coalesce(antibiotic || antibiotic_start, 'none')),
        (4, 'culture', coalesce(lower(specimen) || ' at ' || culture_at, 'none')),
        (5, 'baseline', 'SOFA ' || baseline_sofa || coalesce(' in hour ' || baseline_hour, ' before the ICU')),
        (6, 'rise', 'SOFA ' || sofa || ' in hour ' || rise_hour),
        (7, 'caution', case when rests_on_first_measurement then 'the rise rests on a first measurement' end)
    ) as line (place, finding, detail)
    where line.detail is not null
),

component_lines as (
    select
        episode_number,
        10 + component_number as place,
        component as finding,
        format(
            '{:+d}: {} ({}) to {} ({})',
            points_risen,
            baseline_points,
            coalesce(baseline_values, 'not measured'),
            points,
            coalesce(rise_values, 'not measured')
        ) as detail
    from evidence
    where points_risen is not null
)

select
    episode_number as episode,
    finding,
    detail
from (
    select * from episode_lines
    union all
    select * from component_lines
) as all_lines
order by episode_number, place
