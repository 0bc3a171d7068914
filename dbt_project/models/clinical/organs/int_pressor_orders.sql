-- One row per recorded interval of a vasopressor or inotrope, with its rate in µg/min, µg/kg/min or units/min.
-- An interval with an amount and no rate is kept, with an unknown rate.
with infusions as (
    select
        recorded.*,
        coalesce(recorded.rate_unit, items.unit) as unit,
        coalesce(items.variable, name_matches.meaning, recorded.code) as drug
    from {{ ref('core_infusions') }} as recorded
    left join {{ ref('int_item_rules') }} as items on recorded.source = items.source and recorded.code = items.code
    left join {{ select_pattern_matches('infusion', 'select distinct code from ' ~ ref('core_infusions')) }} as name_matches
        on recorded.code = name_matches.text
)

select
    infusions.source,
    infusions.patient_key,
    infusions.drug,
    infusions.started_at,
    infusions.ended_at,
    greatest(infusions.started_at, infusions.known_at) as known_at,
    case when pressors.is_dosed_in_units then null else infusions.rate * units.to_mcg_per_minute end as rate,
    case when pressors.is_dosed_in_units then infusions.rate * units.to_units_per_minute end as rate_units_min,
    infusions.rate_unit,
    infusions.rate > 0 and infusions.rate_unit is not null and (
        units.unit is null
        or case when pressors.is_dosed_in_units then units.to_mcg_per_minute else units.to_units_per_minute end is not null
    ) as is_unit_unknown,
    units.unit is not null and coalesce(units.to_mcg_per_minute, units.to_units_per_minute) is null as is_volume,
    units.is_per_kg,
    units.is_in_mg,
    units.is_per_kg and infusions.order_weight_kg = 1 as has_placeholder_weight,
    pressors.highest_mcg_kg_min,
    units.to_mcg_per_minute <> 1 or not units.is_per_kg as is_converted,
    case
        when infusions.order_weight_kg between weight.lowest and weight.highest then infusions.order_weight_kg
    end as order_weight_kg,
    case
        when infusions.is_void then 'rewritten or cancelled'
        when not coalesce(infusions.ended_at > infusions.started_at, false) then 'no duration'
        when not coalesce(infusions.rate > 0, infusions.amount > 0, false) then 'no rate'
    end as dropped_because
from infusions
inner join {{ source('dictionary', 'pressors') }} as pressors on infusions.drug = pressors.drug
inner join {{ source('dictionary', 'variables') }} as weight on weight.variable = 'weight'
left join {{ source('dictionary', 'infusion_units') }} as units
    on {{ normalize_text("translate(infusions.unit, 'µμ', 'uu')") }} = {{ normalize_text('units.unit') }}
