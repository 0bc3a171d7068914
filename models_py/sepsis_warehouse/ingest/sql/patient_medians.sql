-- One row per code, unit and patient, with the two middle values.
-- A code or unit of one or two patients among many is an outlier, which staging handles.
with medians as (
    select
        code as scope,
        variable,
        coalesce(known_unit, '') as unit,
        -- The unit of an export is a label, which can be wrong, and not a user's statement about unusual patients.
        false as is_stated,
        quantile_disc(number, 0.5) as lower_median,
        quantile_disc(number, 0.5 order by number desc) as upper_median
    from raw_site.events
    where number is not null and variable is not null and not coalesce(value_suffix = '[' || events.unit || ']', false)
    group by code, variable, known_unit, patient_id
)

select *
from medians
qualify count(*) over (partition by scope, unit) > least(2, 0.1 * count(*) over (partition by variable))
