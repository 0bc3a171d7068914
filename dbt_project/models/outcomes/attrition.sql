-- One row per source and step of the cohort's selection.
with stays as (
    select
        flags.source,
        sepsis3.is_sepsis,
        exclusions.exclusion_step
    from {{ ref('int_cohort_flags') }} as flags
    inner join {{ ref('sepsis3') }} as sepsis3 on flags.stay_key = sepsis3.stay_key
    left join {{ ref('int_exclusions') }} as exclusions on flags.stay_key = exclusions.stay_key
)

select
    select_source_groups.name as source,
    steps.step,
    steps.criterion,
    steps.option_name,
    max(steps.is_applied) as is_applied,
    count(case when stays.exclusion_step = steps.step then 1 end) as stays_excluded,
    count(case when coalesce(stays.exclusion_step > steps.step, true) then 1 end) as stays_remaining,
    count(case when coalesce(stays.exclusion_step > steps.step, true) and stays.is_sepsis then 1 end) as cases_remaining
from {{ select_source_groups() }} as select_source_groups
inner join {{ ref('int_cohort_steps') }} as steps on select_source_groups.source = steps.source
inner join stays on steps.source = stays.source
group by select_source_groups.name, steps.step, steps.criterion, steps.option_name
order by select_source_groups.name, steps.step
