-- One row per stay and hour with a fluid in or out, from the day before ICU admission. A volume that ran over time is
-- spread evenly over it. Bladder irrigant is no intake, and is taken off the output.
-- A total from before admission is kept apart. So is one from the theatre or another department that is charted by
-- hour 3, since it was given before the patient arrived.
with fluid_kinds as (
    select * from {{ select_pattern_matches('fluid', 'select distinct code from ' ~ ref('core_fluids')) }} as matched
),

volumes as (
    select
        stays.stay_key,
        fluids.started_at,
        greatest(fluids.started_at, fluids.ended_at) as ended_at,
        fluids.is_intake and coalesce(items.variable, '') <> 'bladder_irrigation' as is_intake,
        case when fluids.is_intake and items.variable = 'bladder_irrigation' then -fluids.volume_ml else fluids.volume_ml end as volume_ml,
        coalesce(
            items.variable = 'fluid_before_icu' or (fluid_items.is_outside_icu and fluids.started_at < stays.icu_in_at + interval '3' hour), false
        ) as is_earlier_total,
        case when fluid_items.is_crystalloid then 'crystalloid' else fluid_kinds.meaning end as kind
    from {{ ref('core_fluids') }} as fluids
    inner join {{ ref('int_stays') }} as stays on fluids.patient_key = stays.patient_key
    inner join {{ source('dictionary', 'variables') }} as plausible on plausible.variable = 'fluid_in'
    left join {{ ref('int_item_rules') }} as items on fluids.source = items.source and fluids.code = items.code
    left join {{ source('dictionary', 'fluids') }} as fluid_items on fluids.code = fluid_items.item_id
    left join fluid_kinds on fluids.code = fluid_kinds.text
    where
        fluids.started_at <= stays.ended_at
        and greatest(fluids.started_at, fluids.ended_at) >= stays.icu_in_at - interval '23' hour
        and fluids.volume_ml between plausible.lowest and plausible.highest
),

-- Whole nanolitres add up to the same total in any order.
hourly_volumes as (
    select
        stay_key,
        hour,
        is_intake,
        is_earlier_total,
        kind,
        ended_at > started_at as has_duration,
        floor(0.5 + 1000000 * volume_ml * coalesce(
            {{ hours_between('greatest(started_at, ' ~ add_hours('icu_in_at', 'hour') ~ ')', 'least(ended_at, ' ~ add_hours('icu_in_at', 'hour + 1') ~ ')') }}
            / nullif({{ hours_between('started_at', 'ended_at') }}, 0),
            1
        )) as volume_nl
    from ({{ expand_to_hours('volumes') }}) as hours
)

select
    stay_key,
    hour,
    max(is_intake and has_duration) as has_timed_intake,
    {%- for name, condition in {
        'in_ml': 'is_intake and not is_earlier_total',
        'out_ml': 'not is_intake and not is_earlier_total',
        'crystalloid_ml': "is_intake and not is_earlier_total and kind = 'crystalloid'",
        'unspecified_ml': "is_intake and not is_earlier_total and kind = 'unspecified'",
        'earlier_total_ml': 'is_intake and is_earlier_total'
    }.items() %}
    cast(sum(case when {{ condition }} then volume_nl end) as double) / 1000000 as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
from hourly_volumes
group by stay_key, hour
