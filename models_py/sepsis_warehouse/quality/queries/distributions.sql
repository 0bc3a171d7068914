-- One row per code and unit of `source_values`, with its plausible range in that unit.
-- It has no quantiles if they would be close to a single patient's values. A unit that is neither the
-- dictionary's nor common may be a note in the wrong column, so it is masked.
with ranges as (
    select
        source_values.*,
        coalesce(source_values.unit, variables.unit) as shown_unit,
        coalesce(source_values.dictionary_unit, variables.unit) as standard_unit,
        variables.label,
        variables.position,
        variables.lowest * coalesce(units.divisor / units.multiplier, 1) - coalesce(units.shift, 0) as lowest,
        variables.highest * coalesce(units.divisor / units.multiplier, 1) - coalesce(units.shift, 0) as highest
    from source_values
    inner join dictionary.variables as variables on source_values.variable = variables.variable
    left join dictionary.units as units on source_values.variable = units.variable and source_values.dictionary_unit = units.unit
)

select
    code,
    case
        when bool_or(lower(shown_unit) is not distinct from lower(standard_unit)) or count(distinct patient) >= $min_patients_per_name
            then shown_unit
        else '(rare unit)'
    end as unit,
    variable,
    label,
    lowest,
    highest,
    count(*) as row_count,
    count(distinct patient) as patient_count,
    count(*) filter (is_text) as text_count,
    count(*) filter (number not between lowest - 1e-9 and highest + 1e-9) as outside_count,
    case
        when count(distinct patient) filter (number is not null) >= $min_patient_count and count(number) >= $min_value_count
            then approx_quantile(number, [0.05, 0.25, 0.5, 0.75, 0.95])
    end as quantiles
from ranges
group by code, shown_unit, variable, label, position, lowest, highest
order by position, row_count desc, code, shown_unit
