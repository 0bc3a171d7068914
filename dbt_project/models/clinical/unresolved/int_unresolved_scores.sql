-- One row per stay and interval in which SOFA may be higher than it was scored, by up to `points`, for a `reason` of unknown_reasons.csv.
-- `prior_points` is the same for the score before ICU admission. `may_hide_shock` marks what could also change septic shock.
with stays as (
    select * from {{ ref('int_stay_strata') }}
),

records as (
    select * from {{ ref('int_stay_records') }}
),

-- A lab is carried forward until the next, and any value counts for a day. A second day allows for a date alone.
unresolved_values as (
    select
        unresolved.patient_key,
        unresolved.variable,
        unresolved.measured_at,
        case
            when unresolved.variable in ('platelets', 'bilirubin', 'creatinine')
                then greatest(unresolved.measured_at + interval '48' hour, coalesce(min(labs.measured_at), unresolved.measured_at + interval '365' day))
            else unresolved.measured_at + interval '48' hour
        end as ended_at
    from {{ ref('int_unresolved_values') }} as unresolved
    left join {{ ref('int_sofa_labs') }} as labs
        on unresolved.patient_key = labs.patient_key and unresolved.variable = labs.variable and unresolved.measured_at < labs.measured_at
    where unresolved.patient_key is not null
    group by unresolved.patient_key, unresolved.variable, unresolved.measured_at
),

first_labs as (
    select
        stay_key,
        case component when 'coagulation' then 'platelets' when 'liver' then 'bilirubin' else 'creatinine' end as variable,
        first_hour,
        points
    from {{ ref('int_first_measurements') }}
    where component in ('coagulation', 'liver', 'renal')
),

unusable_values as (
    select
        stays.stay_key,
        unresolved_values.variable,
        coalesce(unresolved_values.measured_at, stays.icu_in_at) as started_at,
        coalesce(unresolved_values.ended_at, stays.ended_at) as ended_at,
        case when coalesce(unresolved_values.measured_at < stays.icu_in_at, true) and first_labs.points is not null then greatest(first_labs.points, 1) end as prior_points
    from unresolved_values
    inner join stays on unresolved_values.patient_key = stays.patient_key
    left join first_labs on stays.stay_key = first_labs.stay_key and unresolved_values.variable = first_labs.variable
    where
        coalesce(unresolved_values.measured_at <= stays.ended_at and unresolved_values.ended_at >= stays.icu_in_at - interval '72' hour, true)
        and (
            unresolved_values.variable <> 'fio2' or exists (
                select 1 from {{ ref('int_blood_gases') }} as gases
                where
                    stays.stay_key = gases.stay_key
                    and gases.measured_at between unresolved_values.measured_at and unresolved_values.measured_at + interval '4' hour
            )
        )
),

unidentified_days as (
    select distinct source, {{ start_of_day('measured_at') }} as started_at
    from {{ ref('int_unresolved_values') }}
    where patient_key is null and variable in ('platelets', 'bilirubin', 'creatinine')
),

infusions as (
    select
        stays.stay_key,
        infusions.name,
        coalesce(infusions.started_at, stays.icu_in_at) as started_at,
        coalesce(infusions.ended_at, stays.ended_at) as ended_at
    from (
        select recorded.patient_key, recorded.code as name, recorded.started_at, recorded.ended_at
        from {{ ref('core_infusions') }} as recorded
        inner join {{ ref('int_drug_names') }} as drugs on recorded.source = drugs.source and recorded.code = drugs.drug
        where drugs.is_undecided and not recorded.is_void
        union all
        select patient_key, cast(null as string) as name, started_at, ended_at
        from {{ ref('int_pressor_orders') }}
        where ended_at is null and dropped_because = 'no duration'
    ) as infusions
    inner join stays on infusions.patient_key = stays.patient_key
    where
        coalesce(infusions.started_at < stays.ended_at, true)
        and coalesce(coalesce(infusions.ended_at, infusions.started_at) >= stays.icu_in_at - interval '24' hour, true)
),

lab_gaps as (
    select
        gaps.source,
        gaps.hospital,
        variables.variable,
        gaps.started_at,
        gaps.ended_at
    from {{ ref('int_coverage_gaps') }} as gaps
    inner join (values ('platelets'), ('bilirubin'), ('creatinine')) as variables (variable) on gaps.record_type in (variables.variable, 'sofa_labs')
    where gaps.ended_at is not null
)

-- noqa: disable=AL03
select
    stay_key,
    'unresolved_value' as reason,
    cast(null as string) as name,
    started_at,
    ended_at,
    case when variable = 'lactate' then 0 else 4 end as points,
    coalesce(prior_points, 0) as prior_points,
    true as can_hide_rise,
    variable = 'lactate' as may_hide_shock
from unusable_values

union all

-- Unidentified labs may be those of a stay that has none.
select distinct stays.stay_key, 'unidentified_patient', null, stays.icu_in_at, stays.ended_at, 4, 0, true, false
from stays
inner join unidentified_days as days
    on stays.source = days.source and days.started_at between stays.icu_in_at - interval '48' hour and stays.ended_at
where stays.stay_key not in (select records.stay_key from records where records.record_type = 'sofa_labs')

union all

-- An infusion of an undecided drug may be a vasopressor, and one with no end may have gone on.
select
    stay_key,
    case when name is null then 'unknown_vasopressor_dose' else 'undecided_name' end,
    name,
    started_at,
    ended_at + interval '24' hour,
    4,
    0,
    true,
    true
from infusions

union all

-- An unknown rate has scored the drug's lowest band.
select
    stay_key,
    'unknown_vasopressor_dose',
    null,
    counts_from,
    ended_at + interval '24' hour,
    case when drug = 'dopamine' then 2 else 1 end,
    0,
    true,
    false
from {{ ref('int_pressor_rates') }}
where rate_mcg_kg_min is null and first_hour is not null and drug in ('dopamine', 'epinephrine', 'norepinephrine')

union all

-- An input of SOFA that a whole hospital lacks. Urine scores only after most of a day.
select
    stays.stay_key,
    uncovered.record_type || '_not_covered',
    null,
    {{ add_hours('stays.icu_in_at', "case when uncovered.record_type = 'urine' then 21 else 0 end") }},
    stays.ended_at,
    case uncovered.record_type when 'mean_arterial_pressure' then 1 when 'ventilation' then 2 else 4 end,
    0,
    true,
    false
from {{ ref('int_uncovered_stays') }} as uncovered
inner join stays on uncovered.stay_key = stays.stay_key
inner join {{ select_options(['require_sofa_inputs']) }} as options on stays.source = options.source
where uncovered.needed_for = 'sofa' and uncovered.is_whole_hospital and options.require_sofa_inputs

union all

-- A lab that is abnormal when first measured may have been so before, in a period that is not covered.
select distinct
    stays.stay_key,
    'prior_labs_not_covered',
    null,
    stays.icu_in_at,
    {{ add_hours('stays.icu_in_at', 'first_labs.first_hour') }},
    first_labs.points,
    first_labs.points as prior_points,
    false,
    false
from first_labs
inner join stays on first_labs.stay_key = stays.stay_key
inner join lab_gaps on stays.source = lab_gaps.source and stays.hospital = lab_gaps.hospital and first_labs.variable = lab_gaps.variable
where
    first_labs.points > 0
    and lab_gaps.ended_at > stays.icu_in_at - interval '365' day
    and coalesce(lab_gaps.started_at < stays.icu_in_at, true)
    and not exists (
        select 1 from {{ ref('int_sofa_labs') }} as labs
        where
            stays.patient_key = labs.patient_key
            and first_labs.variable = labs.variable
            and labs.measured_at between lab_gaps.ended_at and stays.icu_in_at - interval '48' hour
    )
