-- Which MIMIC records were dropped, converted, assumed, unused or unknown, and why?
-- $variable = all: one variable, such as fio2
select
    variable,
    action,
    value_count,
    reason,
    source_table
from (
    select * from mimic.data_quality
    -- A warehouse of an earlier release has no source_table.
    union all by name
    select cast(null as varchar) as source_table
    where false
) as findings
where (action <> 'kept' and $variable = 'all') or variable = $variable
order by variable asc, value_count desc, reason asc, source_table asc
