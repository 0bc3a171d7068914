-- One row per scope, variable, unit and rule that fails, strongest evidence first, with the other units in which its
-- median is plausible. `stay_medians` has one row per scope (a group of stays), stay and variable.
-- A stay is an outlier if most of its values, and so both middle values, are beyond one limit.
with outliers as (
    select
        scope,
        variable,
        unit,
        priority,
        fraction,
        lower_median > highest as is_high,
        count(*) as outlier_count,
        median((lower_median + upper_median) / 2) as median
    from stay_medians
    inner join unit_rules using (variable, unit, is_stated)
    where lower_median > highest or upper_median < lowest
    group by all
    having 2 * outlier_count > least(min(stay_count), $max_stay_count)
),

failures as (
    select scope, variable, unit, priority, median
    from outliers
    inner join stay_medians using (scope, variable, unit)
    group by scope, variable, unit, priority, median, is_high, outlier_count, fraction
    having outlier_count > fraction * count(*)
)

select
    failures.*,
    other.is_confirmable,
    list(
        {
            unit: other.unit,
            median: convert_unit(median, shift, factor),
            is_typical: median between typical_lowest and typical_highest
        }
        order by median not between typical_lowest and typical_highest, position
    ) filter (other.unit <> failures.unit and median between plausible_lowest and plausible_highest) as candidates
from failures
inner join unit_rules as other using (variable, priority)
group by all
order by priority, scope, variable, median
