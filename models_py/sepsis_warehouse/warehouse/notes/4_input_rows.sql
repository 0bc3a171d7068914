-- What became of the input rows that were not simply passed on, and of the values that the rules dropped.
select note
from (
    select source_table, value_count, format('{}: {:,} {} ({}).', source_table, value_count, action, reason) as note
    from $source.data_quality
    where source_table is not null and action not in ('kept', 'unused')
    union all
    select
        null as source_table,
        null as value_count,
        format(
            'Read {:,} rows, of which {:,} are not needed. The clinical rules dropped {:,} records. $source.data_quality gives the reasons.',
            coalesce(sum(value_count) filter (source_table is not null), 0)::bigint,
            coalesce(sum(value_count) filter (source_table is not null and action = 'unused'), 0)::bigint,
            coalesce(sum(value_count) filter (source_table is null and action = 'dropped'), 0)::bigint
        ) as note
    from $source.data_quality
) as notes
order by source_table asc nulls first, value_count desc, note asc
