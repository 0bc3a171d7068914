-- The fraction of hourly values that are missing in `spans`, under each kind of filling.
-- A forward fill leaves the rows before a span's first measurement; both fills leave spans without any.
with span_hours as (
    select spans.span, row_number() over (partition by spans.span order by observed.hour) as hour_number, {columns}
    from {observations} as observed
    inner join spans
        on observed.stay_id = spans.stay_id and observed.hour between spans.first_hour and spans.last_hour
),

span_lengths as (select span, count(*) as hour_count from span_hours group by span),

measured as (
    select span, count(*) as measurement_count, min(hour_number) as first_hour_number
    from span_hours unpivot (value for variable in ({columns}))
    group by span, variable
)

select
    1 - sum(measurement_count) / any_value(cell_count) as "none",
    1 - sum(hour_count - first_hour_number + 1) / any_value(cell_count) as "forwards",
    1 - sum(hour_count) / any_value(cell_count) as "forwards and backwards"
from measured
inner join span_lengths using (span)
cross join (select sum(hour_count) * {variable_count} as cell_count from span_lengths)
