-- One row per stay whose label or onset hour differs from ricu's, with the cause. mimic-code has no MIMIC-III onset.
with differences as (
    select
        stay_id,
        onset_hour as ours,
        hr as theirs,
        least(onset_hour, hr) as earlier_onset,
        is_sepsis,
        episode_number,
        baseline_hour,
        episodes.baseline_sofa,
        stay_id in (select stay_id from suspicion where reference = 'ricu') as has_other_suspicion
    from mimic.sepsis3
    left join (select stay_id, episode_number, baseline_hour, baseline_sofa from mimic.suspected_infection) as episodes
        using (stay_id, episode_number)
    left join ricu_sep3_components on stay_id = icustay_id
    where onset_hour is distinct from hr
)

select
    differences.*,
    'ricu' as reference,
    case
        when is_sepsis is null then 'A stay with no chart is labelled'
        when has_other_suspicion and (ours is null or theirs is null) then 'Suspicion differs, and with it the label'
        when episode_number > 1 and theirs is null then 'Only the first suspicion counts'
        when theirs < 0 then 'The rise is dated before ICU admission'
        when our_scores.sofa <> their_scores.sofa then 'SOFA differs in the hour of the earlier onset'
        when has_other_suspicion then 'Suspicion differs, and with it the window'
        when our_scores.sofa = their_scores.sofa and differences.baseline_sofa <> (
            select min(sofa) from ricu_sofa where icustay_id = differences.stay_id and hr <= earlier_onset
        ) then 'The baseline differs'
    end as cause
from differences
left join mimic.sofa_hourly as our_scores on differences.stay_id = our_scores.stay_id and earlier_onset = our_scores.hour
left join ricu_sofa as their_scores on differences.stay_id = their_scores.icustay_id and earlier_onset = their_scores.hr
