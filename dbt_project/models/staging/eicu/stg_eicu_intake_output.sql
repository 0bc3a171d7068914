-- One row per entry of the fluid chart, with its `variable` if a rule reads it, and whether it is a volume.
-- A hospital names its own rows, so urine, dialysis, counts and totals are classified by pattern. Three cases have an ordinary label:
--   a urine output of 0 among three or more outputs that are all 0 is a form saved blank;
--   a urine output of 1 is a count of voids, and so is one of 2 to 4 unless the last 3 hours show measured oliguria;
--   over 6 L of urine in 6 hours, or 15 L in 24, is bladder irrigation, and a bag of 3 L or more that goes in beside it is irrigant.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

{% set urine = 'urin|foley|ureth|void|uop|(^|[^a-z])uo($|[^a-z])|(indwelling|stra?ig?h?t) *cath|nephrost|urostomy|suprapubic|condom' %}
{% set unmeasured = 'count|occur|unmeas|incont|(^|[^a-z])inc($|[^a-z])|number|diaper' %}

with labels as (
    select
        cellpath,
        cellpath like '%|Intake (ml)|%' or cellpath like '%|Dialysis (ml)|In' as is_intake,
        not {{ matches_pattern('celllabel', '^total|total (in|out|uo)|24 ?hr|count|occur|unmeas|number|scan|residual|percent|^%|[(]mc?g[)]') }} as is_volume,
        case
            when cellpath like '%|Dialysis (ml)|%' then 'renal_replacement_setting'
            when {{ matches_pattern('celllabel', 'flush|total|drain|scan|residual|gastric|(^|[^a-z])[no]gt?($|[^a-z])') }} then null
            when {{ matches_pattern('celllabel', 'dialy|ha?emofilt|ultrafilt|crrt|cvvh|fluid removal') }} then 'renal_replacement_setting'
            when {{ matches_pattern('celllabel', 'irrig|(^|[^a-z])cbi') }} then 'bladder_irrigation'
            when cellpath not like '%|Output (ml)|%' or not {{ matches_pattern('celllabel', urine) }} then null
            when {{ matches_pattern('celllabel', unmeasured ~ '|stool') }} then 'unmeasured_urine'
            else 'urine_output'
        end as variable
    from (select distinct cellpath, celllabel from {{ source('eicu', 'intakeoutput') }}) as recorded
    where regexp_extract(cellpath, '[|](Intake|Output|Dialysis) [(]ml[)][|]', 0) <> ''
),

entries as (
    select
        fluids.timeline_number,
        fluids.celllabel,
        {{ get_eicu_timestamp('fluids.intakeoutputoffset') }} as measured_at,
        {{ get_eicu_timestamp('greatest(fluids.intakeoutputoffset, fluids.intakeoutputentryoffset)') }} as known_at,
        labels.variable,
        labels.is_intake,
        labels.is_volume,
        count(*) over same_form >= 3 and max(abs(fluids.cellvaluenumeric)) over same_form = 0 as is_blank_form,
        -- What dialysis removed is charted with either sign.
        case when labels.variable = 'renal_replacement_setting' then abs(fluids.cellvaluenumeric) else fluids.cellvaluenumeric end as amount
    from {{ select_eicu_rows('intakeoutput') }} as fluids
    inner join labels on fluids.cellpath = labels.cellpath
    window same_form as (partition by fluids.patientunitstayid, fluids.intakeoutputoffset, labels.is_intake)
),

urine as (
    select
        timeline_number,
        celllabel,
        measured_at,
        known_at,
        amount,
        is_volume,
        case
            when variable = 'unmeasured_urine' then variable
            when amount = 1 or (amount in (2, 3, 4) and not max(variable = 'urine_output' and (amount = 0 or amount between 5 and 20)) over last_3_hours)
                then 'unmeasured_urine'
            -- One implausible entry is a typing error, which the plausible range drops.
            when sum(least(amount, 5000)) over last_6_hours > 6000 and amount >= 1000 and count(case when amount >= 1000 then 1 end) over last_6_hours > 1
                then 'bladder_irrigation'
            when sum(least(amount, 5000)) over last_24_hours > 15000 then 'bladder_irrigation'
            else variable
        end as variable,
        max(variable = 'urine_output' and amount > 4) over (partition by timeline_number, measured_at) as is_measured_too
    from entries
    where variable in ('urine_output', 'unmeasured_urine') and not coalesce(is_blank_form, false)
    window
        {%- for hours in (3, 6, 24) %}
        last_{{ hours }}_hours as (
            partition by timeline_number order by measured_at range between interval '{{ hours }}' hour preceding and current row
        ){{ ',' if not loop.last }}
        {%- endfor %}
),

irrigations as (
    select timeline_number, min(measured_at) as first_at, max(measured_at) as last_at
    from urine
    where variable = 'bladder_irrigation'
    group by timeline_number
)

select
    timeline_number,
    celllabel,
    measured_at,
    known_at,
    -- A count beside a volume says how many voids the volume holds.
    case when variable = 'unmeasured_urine' and is_measured_too then null else variable end as variable,
    false as is_intake,
    is_volume and (variable <> 'unmeasured_urine' or amount > 4) as is_volume,
    amount
from urine

union all

select
    entries.timeline_number,
    entries.celllabel,
    entries.measured_at,
    entries.known_at,
    case
        when
            entries.is_intake and entries.amount >= 3000
            and entries.measured_at between irrigations.first_at - interval '6' hour and irrigations.last_at
            then 'bladder_irrigation'
        else entries.variable
    end as variable,
    entries.is_intake,
    entries.is_volume,
    entries.amount
from entries
left join irrigations on entries.timeline_number = irrigations.timeline_number
where coalesce(entries.variable not in ('urine_output', 'unmeasured_urine'), true)
