-- One row per input of SOFA or shock of an ICU patient, with a `finding` if its unit or its time is unresolved.
-- A value is in another unit if it is implausible in its own, or if it is extreme and would match its neighbours in that unit.
-- An FiO2 of 1 among percentages may be L/min.
-- A date alone does not give the hour in which a value counts, but a spreadsheet also writes midnight as a date alone.
with readings as (
    select
        site_values.*,
        site_values.number * coalesce(units.multiplier / units.divisor, 1) as converted,
        avg(case when site_values.number > 1 then 1 when site_values.number > 0 then 0 end) over codes as above_one_rate,
        avg(case when {{ is_local_midnight('site_values.measured_at') }} then 1 else 0 end) over codes as midnight_rate,
        max(site_values.measured_at_is_timed and {{ is_local_midnight('site_values.measured_at') }}) over () as has_timed_midnights
    from {{ ref('stg_site_values') }} as site_values
    left join {{ source('dictionary', 'units') }} as units on site_values.variable = units.variable and site_values.known_unit = units.unit
    where site_values.patient_number is not null and site_values.variable in ({{ list_reading_variables() }})
    window codes as (partition by site_values.code)
),

{% set neighbours = {'before_1': 'lag(X, 1)', 'before_2': 'lag(X, 2)', 'after_1': 'lead(X, 1)', 'after_2': 'lead(X, 2)'} %}
-- Each ratio is the value over a neighbour within three days.
neighbour_ratios as (
    select
        *,
        {%- for name, call in neighbours.items() %}
        case
            when abs({{ hours_between('measured_at', call | replace('X', 'measured_at') ~ ' over chronological') }}) <= 72
                then converted / nullif({{ call | replace('X', 'converted') }} over chronological, 0)
        end as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from readings
    window chronological as (partition by patient_number, variable, converted is null order by measured_at, converted nulls last)
),

{% set matches = {} %}
{% for name in neighbours %}{% do matches.update({name: 'neighbour_ratios.' ~ name ~ ' between stray_units.lowest_ratio and stray_units.highest_ratio'}) %}{% endfor %}
-- A flag shows that the laboratory verified the value.
other_units as (
    select neighbour_ratios.patient_number, neighbour_ratios.code, neighbour_ratios.measured_at, neighbour_ratios.number, min(stray_units.lowest_ratio is not null) as is_retrospective
    from neighbour_ratios
    inner join {{ source('dictionary', 'stray_units') }} as stray_units
        on
            neighbour_ratios.variable = stray_units.variable
            and neighbour_ratios.known_unit = stray_units.unit
            and neighbour_ratios.converted between stray_units.lowest and stray_units.highest
    where
        stray_units.lowest_ratio is null
        or (
            not neighbour_ratios.has_suffix and (
                ({{ matches.before_1 }} and (neighbour_ratios.after_1 is null or {{ matches.after_1 }} or {{ matches.after_2 }}))
                or ({{ matches.after_1 }} and (neighbour_ratios.before_1 is null or {{ matches.before_2 }}))
            )
        )
    group by neighbour_ratios.patient_number, neighbour_ratios.code, neighbour_ratios.measured_at, neighbour_ratios.number
)

select
    readings.*,
    other_units.is_retrospective,
    case
        when other_units.code is not null then 'may be in another unit'
        when readings.variable = 'fio2' and readings.number = 1 and readings.above_one_rate > 0.5 then 'may be in another unit'
        when not readings.measured_at_is_timed and readings.has_timed_midnights then 'a date with no time'
        when {{ is_local_midnight('readings.measured_at') }} and readings.midnight_rate > 0.5 then 'a date with no time'
    end as finding
from readings
left join other_units
    on
        readings.patient_number = other_units.patient_number
        and readings.code = other_units.code
        and readings.measured_at = other_units.measured_at
        and readings.number = other_units.number
