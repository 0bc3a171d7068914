-- One row per variable and finding of the clinical rules. Text that quotes a record is left out: the reason
-- of an unknown value, and whatever follows a colon.
select
    variable as subject,
    action,
    split_part(reason, ': ', 1) as reason,
    sum(value_count) as row_count
-- That of hourly files has no source_table.
from (from data_quality union all by name select cast(null as varchar) as source_table where false)
where source_table is null and action <> 'unknown'
group by variable, action, split_part(reason, ': ', 1)
order by action = 'kept', row_count desc, subject, 3
