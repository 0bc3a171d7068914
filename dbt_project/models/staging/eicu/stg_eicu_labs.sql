-- One row per revision of a lab result that changed its value, with when it was known and when the next replaced it.
-- A revision is known at its own time or, if that is not after the draw, an hour after the draw.
-- Two gases of one minute that differ in both PO2 and PCO2 are two samples, and neither replaces the other.
-- Some hospitals file a base excess as Base Deficit, so the gas's pH and bicarbonate give its sign (Van Slyke's equation).
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

with results as (
    select
        *,
        case when labresultrevisedoffset > labresultoffset then labresultrevisedoffset else labresultoffset + 60 end as known_offset,
        coalesce(labresultrevisedoffset, labresultoffset) as revised_offset,
        coalesce(cast(labresult as string), labresulttext) as reported_value
    from {{ select_eicu_rows('lab') }} as lab
),

gases as (
    select
        patientunitstayid,
        labresultoffset,
        count(distinct case when labname = 'paO2' then labresult end) > 1
        and count(distinct case when labname = 'paCO2' then labresult end) > 1 as has_two_samples,
        max(case when labname = 'HCO3' then labresult end) - 24.4
        + 14.8 * (max(case when labname = 'pH' then labresult end) - 7.4) > 1 as has_base_surplus,
        max(labname = 'Base Excess' and labresult is not null) as has_base_excess
    from {{ source('eicu', 'lab') }}
    where labname in ('paO2', 'paCO2', 'pH', 'HCO3', 'Base Excess')
    group by patientunitstayid, labresultoffset
),

with_previous as (
    select
        *,
        lag(reported_value) over (
            partition by patientunitstayid, labname, labresultoffset order by revised_offset nulls last, reported_value nulls last
        ) as previous_value
    from results
),

revisions as (
    select
        *,
        min(known_offset) over (
            partition by patientunitstayid, labname, labresultoffset
            order by revised_offset nulls last range between 1 following and unbounded following
        ) as next_known_offset
    from with_previous
    where coalesce(reported_value <> previous_value, true)
),

versions as (
    select
        revisions.*,
        gases.has_base_surplus,
        case
            when gases.has_two_samples and revisions.labname in ('paO2', 'paCO2', 'pH', 'HCO3', 'O2 Sat (%)') then null
            else revisions.next_known_offset
        end as superseded_offset
    from revisions
    left join gases on revisions.patientunitstayid = gases.patientunitstayid and revisions.labresultoffset = gases.labresultoffset
    where revisions.labname <> 'Base Deficit' or not coalesce(gases.has_base_excess, false)
)

select
    labname as code,
    timeline_number,
    {{ get_eicu_timestamp('labresultoffset') }} as measured_at,
    {{ get_eicu_timestamp('known_offset') }} as known_at,
    case
        when labname <> 'Base Deficit' then labresult
        when has_base_surplus then abs(labresult)
        else 0 - abs(labresult)
    end as charted_number,
    case when labname <> 'Base Deficit' then labresulttext end as charted_text,
    {{ get_eicu_timestamp('superseded_offset') }} as superseded_at
from versions
where coalesce(superseded_offset > known_offset, true)
