-- One row per event code, drug, route and specimen, the commonest of each kind first.
with labelled as (
    unpivot (select * rename (code as event) from cells)
    on event, drug, route, specimen into name kind value code
)

select
    kind,
    code,
    count(*) as count,
    round(median(number), 3) as median,
    coalesce(list_sort(list(distinct unit) filter (unit is not null)), []) as units,
    case when len(units) = 1 then units[1] end as unit,
    nullif(array_to_string(units, ' | '), '') as units_seen,
    mode(value) filter (number is null) as example
from labelled
group by kind, code
order by list_position(['event', 'drug', 'route', 'specimen'], kind), count desc, code
