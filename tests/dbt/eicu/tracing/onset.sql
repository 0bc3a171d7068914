-- One row per stay that YAIB keeps and we can judge, whose onset differs under definition=yaib.
with labels as (
    select stay_id, ours.onset_hour as ours, yaib_sepsis.onset_hour as theirs, definition_id
    from yaib_sepsis inner join eicu.labels_by_definition as ours using (stay_id)
    where definition = 'definition=yaib' and is_sepsis is not null and ours.onset_hour is distinct from yaib_sepsis.onset_hour
),

described as (
    select
        labels.*,
        episodes.suspected_hour,
        episodes.qualifies and episodes.baseline_hour is null as is_above_earlier_labs,
        exists (from int_antibiotic_courses where patient_key = stays.patient_key and treatment_hours < 72) as has_short_course,
        courses.treatment_hours < 72 and courses.is_censored as is_censored,
        courses.treatment_hours < 72 and courses.has_infection_diagnosis as has_infection_diagnosis,
        exists (from antibiotics where stay_id = labels.stay_id and hour <= coalesce(episodes.suspected_hour, theirs + 48) + 72) as has_other_orders,
        exists (
            from components
            where stay_id = labels.stay_id and least(labels.ours, labels.theirs) - hour between 0 and 72
        ) as has_other_scores
    from labels
    inner join int_stays as stays on labels.stay_id = stays.stay_id
    left join int_episode_labels as episodes
        on labels.stay_id = episodes.stay_id and labels.definition_id = episodes.definition_id and episode_number = 1
    left join int_antibiotic_courses as courses
        on episodes.patient_key = courses.patient_key and episodes.antibiotic = courses.antibiotic and episodes.antibiotic_at = courses.started_at
)

select
    *,
    case
        when theirs is null and is_censored then 'Treatment that discharge cuts short does not count'
        when theirs is null and has_infection_diagnosis then 'An admission diagnosis of infection does not count'
        when ours < coalesce(theirs, ours + 1) and is_above_earlier_labs then 'The baseline is the lowest score seen in the stay'
        when has_other_orders then 'Other antibiotic orders are counted'
        when suspected_hour is null and has_short_course then 'A shorter treatment passes for 72 hours'
        when has_other_scores then 'A SOFA component differs'
    end as cause
from described
