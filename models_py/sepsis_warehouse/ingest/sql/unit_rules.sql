-- One row per variable, unit and rule. The limits are in that unit, so that they apply to values as written.
-- A rule fails if the outlying stays exceed both `fraction` of the measured stays and half of `stay_count`.
-- A rule `is_confirmable` if its outliers are only unusual, so that a user who confirms the unit is exempt from it.
with conversions as (
    -- A variable without units has one nameless unit.
    select
        variable,
        coalesce(units.unit, '') as unit,
        units.position,
        coalesce(cast(shift as double), 0) as shift,
        coalesce(cast(multiplier as double) / divisor, 1) as factor
    from variables
    left join units using (variable)
),

ranges as (
    select
        variable,
        cast(columns('^(usual_|cohort_|fewest_)') as double),
        cast(coalesce(stay_lowest, lowest) as double) as possible_lowest,
        cast(coalesce(stay_highest, highest) as double) as possible_highest,
        -- A range that starts at zero would admit any value divided by a thousand.
        least(possible_lowest, nullif(lowest, 0)) as kept_lowest,
        greatest(possible_highest, highest) as kept_highest
    from variables
    left join unit_evidence using (variable)
)

select
    conversions.*,
    rule.* replace (
        round(lowest / factor - shift, 6) as lowest,
        round(highest / factor - shift, 6) as highest,
        if(priority = 1, 1, greatest(stay_count, $min_stay_count)) as stay_count
    ),
    least(lowest, usual_lowest) / factor - shift as plausible_lowest,
    greatest(highest, usual_highest) / factor - shift as plausible_highest,
    coalesce(cohort_lowest, usual_lowest) / factor - shift as typical_lowest,
    coalesce(cohort_highest, usual_highest) / factor - shift as typical_highest
from conversions
inner join ranges using (variable)
cross join lateral (
    values
    (1, false, false, possible_lowest, possible_highest, 0.5, 1),
    (2, false, false, possible_lowest, possible_highest, 0.1, 5),
    (3, false, true, usual_lowest, usual_highest, 0.5, fewest_stays),
    (4, false, true, cohort_lowest, cohort_highest, 0.5, cohort_stays),
    -- With a stated unit, only values that cleaning would drop count.
    (5, true, false, kept_lowest, kept_highest, 0.1, 1)
) as rule (priority, is_stated, is_confirmable, lowest, highest, fraction, stay_count)
where rule.stay_count is not null
