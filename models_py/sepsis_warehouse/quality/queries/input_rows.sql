-- One row per input table, action and reason. A table's rows add up to those of its files.
select
    source_table as subject,
    action,
    reason,
    sum(value_count) as row_count,
    sum(value_count) / sum(sum(value_count)) over (partition by source_table) as fraction
from data_quality
where source_table is not null
group by source_table, action, reason
order by source_table, row_count desc, reason
