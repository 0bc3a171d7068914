-- One row per ICU stay with an antibiotic from 24 hours before ICU admission: when the first was given, and on what evidence.
-- A dose dates it, unless an earlier order began while doses were not being recorded. They are taken to be recorded if a
-- dose of another kind of drug is charted in the order's first 12 hours. Infusions do not show that, since sources without
-- a medication administration record chart them too. An order that is already running counts from the window's start.
-- The time is unknown if such an order has only a date, and no dose follows within 6 hours of that date's end.

with antibiotic_records as (
    select
        stays.stay_key,
        stays.patient_key,
        antibiotics.is_administration,
        antibiotics.is_timed,
        greatest(antibiotics.started_at, stays.icu_in_at - interval '24' hour) as started_at
    from {{ ref('int_antibiotic_records') }} as antibiotics
    inner join {{ ref('int_stays') }} as stays on antibiotics.patient_key = stays.patient_key
    where
        antibiotics.dropped_because is null
        and antibiotics.ended_at >= stays.icu_in_at - interval '24' hour
        and antibiotics.started_at <= stays.ended_at
),

orders_with_dose_records as (
    select distinct orders.stay_key, orders.started_at
    from antibiotic_records as orders
    inner join {{ ref('core_medications') }} as doses
        on orders.patient_key = doses.patient_key and doses.started_at between orders.started_at and orders.started_at + interval '12' hour
    left join {{ ref('int_drug_names') }} as antibiotics on doses.drug = antibiotics.drug
    where not orders.is_administration and doses.is_administration and antibiotics.drug is null and coalesce(doses.route, '') <> 'IV'
),

first_times as (
    select
        antibiotic_records.stay_key,
        min(case when antibiotic_records.is_timed and antibiotic_records.is_administration then antibiotic_records.started_at end) as dose_at,
        min(case when antibiotic_records.is_timed and not antibiotic_records.is_administration then antibiotic_records.started_at end) as order_at,
        min(case when antibiotic_records.is_timed and not antibiotic_records.is_administration and recorded.stay_key is null then antibiotic_records.started_at end) as unrecorded_order_at,
        min(case when not antibiotic_records.is_timed then {{ start_of_day('antibiotic_records.started_at') }} end) as untimed_at
    from antibiotic_records
    left join orders_with_dose_records as recorded on antibiotic_records.stay_key = recorded.stay_key and antibiotic_records.started_at = recorded.started_at
    group by antibiotic_records.stay_key
),

first_antibiotics as (
    select
        *,
        case when dose_at is null then order_at else least(dose_at, unrecorded_order_at) end as first_at
    from first_times
)

select
    stay_key,
    first_at,
    case when first_at = dose_at then 'dose' else 'order' end as evidence
from first_antibiotics
where first_at <= coalesce(untimed_at + interval '30' hour, first_at)
