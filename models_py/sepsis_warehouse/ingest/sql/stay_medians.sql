-- The input of unit_mismatches.sql. Each file and each hospital may have its own units, so each is a scope.
-- Most scopes and variables have too few outliers to fail any rule, and are omitted for speed.
with largest_parts as (
    select file_index, arg_max(first_row, row_count) as first_row
    from stay_summaries
    group by file_index, patient_id
),

strictest_rules as (
    select column_index, max(lowest) as lowest, min(highest) as highest, min(fraction) as fraction
    from column_units
    inner join unit_rules using (variable, unit, is_stated)
    group by column_index
),

unnested as (
    select
        file_index,
        coalesce(min_hospital, default_hospital) as hospital,
        unnest(middle_values)[1] as lower_median,
        unnest(middle_values)[2] as upper_median,
        generate_subscripts(middle_values, 1) as column_index
    from stay_summaries
    semi join largest_parts using (file_index, first_row)
),

medians as materialized (
    select unnested.*, fraction, lower_median > highest or upper_median < lowest as is_outlier
    from unnested
    inner join strictest_rules using (column_index)
    where lower_median is not null
),

-- If the whole input exceeds `fraction`, so does one of its hospitals.
suspect_columns as (
    select column_index
    from medians
    group by column_index, hospital, fraction
    having count_if(is_outlier) > fraction * count(*)
),

scoped as (
    select unnest(if($has_several_hospitals, ['', 'hospital ' || hospital], [''])) as scope, *
    from medians
    semi join suspect_columns using (column_index)
    union all
    select 'file ' || file_index as scope, *
    from medians
    semi join (from medians where is_outlier) using (file_index, column_index)
    where $has_several_files
)

select scope, variable, unit, is_stated, lower_median, upper_median
from scoped
inner join column_units using (column_index)
