-- One row per source and code: its variable, plausible range and unit conversions.
-- Besides its items, any source may use a variable's own name as a code, alone or as "creatinine in µmol/L".
with variable_names as (
    select variable from {{ source('dictionary', 'variables') }}
    union distinct
    select variable from {{ source('dictionary', 'items') }}
    union distinct
    select variable from {{ source('dictionary', 'charted_texts') }}
),

variable_codes as (
    select variable as code, variable, cast(null as string) as unit from variable_names
    union all
    select variable || ' in ' || unit as code, variable, unit from {{ source('dictionary', 'units') }}
),

items as (
    select release as source, item_id as code, variable, unit from {{ source('dictionary', 'items') }}
    union all
    select sources.source, variable_codes.code, variable_codes.variable, variable_codes.unit
    from variable_codes
    cross join {{ select_options([]) }} as sources
    left join {{ source('dictionary', 'items') }} as existing_items on sources.source = existing_items.release and variable_codes.code = existing_items.item_id
    where existing_items.item_id is null
)

select
    items.source,
    items.code,
    items.variable,
    cast(variables.lowest as double) as lowest,
    cast(variables.highest as double) as highest,
    items.unit,
    cast(stated_unit.shift as double) as shift,
    cast(stated_unit.multiplier as double) / stated_unit.divisor as factor,
    other_unit.unit as other_unit,
    cast(other_unit.shift as double) as other_shift,
    cast(other_unit.multiplier as double) / other_unit.divisor as other_factor
from items
left join {{ source('dictionary', 'variables') }} as variables on items.variable = variables.variable
left join {{ source('dictionary', 'units') }} as stated_unit
    on items.variable = stated_unit.variable and items.unit = stated_unit.unit
left join {{ source('dictionary', 'units') }} as other_unit
    on items.variable = other_unit.variable and stated_unit.mistaken_for = other_unit.unit
