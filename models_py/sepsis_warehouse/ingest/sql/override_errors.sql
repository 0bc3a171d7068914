-- The first error in a user's dictionary rows. `user_NAME` has those rows, and NAME the merged table.
with reserved_names as (
    select keyword_name as name from duckdb_keywords() where keyword_category <> 'unreserved'
    union all
    select variable from derived_variables
    union all
    select unnest(['hour', 'stay_id', 'stay_key', 'recorded', 'source'])
),

known_variables as (
    select variable from variables
    union all
    select variable from charted_texts
    union all
    select variable from built_in_items
),

errors as (
    select
        1 as priority,
        case
            -- Variables become column names.
            when not regexp_full_match(variable, '[a-z][a-z0-9_]{0,39}') or variable in (from reserved_names)
                then printf('Your variables.csv has ''%s''. Use a new name of lower-case letters, digits and _.', variable)
            when coalesce(kind, '') not in ('vital', 'lab', 'setting', 'assessment', 'output') and challenge_column is null
                then printf('Your variables.csv must give %s one of these kinds: vital, lab, setting, assessment, output.', variable)
            when label is null or not coalesce(lowest < highest, false)
                then printf('Your variables.csv must give %s a label, a lowest value and a higher highest one.', variable)
            when challenge_column is distinct from (
                select built_in.challenge_column from built_in_variables as built_in where built_in.variable = variables.variable
            )
                then printf('Hourly files have fixed columns. Leave the challenge_column of %s empty.', variable)
        end as message
    from variables
    semi join user_variables using (variable)
    union all
    select
        2,
        case
            when source_table is null or not coalesce(variable in (from known_variables), false)
                then printf('Your items.csv must give the item %s a source_table, and a variable of variables.csv.', item_id)
            when
                unit is not null
                and variable in (select variable from variables)
                and not exists (from units where units.variable = user_items.variable and units.unit = user_items.unit)
                then printf('Your items.csv gives %s the unit ''%s'', which units.csv lacks.', variable, unit)
        end
    from user_items
    union all
    select
        3,
        printf(
            'Your feature_plan.csv has a row for %s with an unknown statistic, a window outside 1 to 48 hours, or an invalid name.',
            applies_to
        )
    from user_feature_plan
    where not coalesce(
        statistic in (select statistic from statistics)
        and regexp_full_match(coalesce(name, 'a'), '[a-z{][a-z0-9_{}]*')
        and (statistic = 'current' or window_hours in (from range(1, 49))),
        false
    )
)

select message
from errors
where message is not null
order by priority, message
limit 1
