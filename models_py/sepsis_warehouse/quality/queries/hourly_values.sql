-- One row per value of hourly files, after conversion. Implausible values have already been removed.
select
    variables.challenge_column as code,
    cast(null as varchar) as unit,
    cast(null as varchar) as dictionary_unit,
    observed.variable,
    observed.stay_id as patient,
    observed.number,
    false as is_text
from (
    unpivot (select stay_id, cast(columns(* exclude (stay_id, hour)) as double) from observations_hourly)
    on columns(* exclude (stay_id)) into name variable value number
) as observed
inner join dictionary.variables as variables on observed.variable = variables.variable
where not starts_with(observed.variable, 'is_')
