-- One row per ICU stay: septic shock (Singer et al. and Shankar-Hari et al. 2016), from the earliest pair of a vasopressor
-- that ran for an hour or more and a lactate above 2 mmol/L. The papers give no windows, so those are options.
-- A septic stay is unknown if it had a vasopressor and no lactate to go with it. Where the records could not show shock,
-- the whole row is NULL, septic or not, since controls without cases would bias its incidence. That includes every stay
-- of a hospital in which most septic stays on a vasopressor have no such lactate.
-- The window opens relative to the later of sepsis onset and treated suspicion, so shock never long precedes the evidence of infection.
with treatment_starts as (
    select
        sepsis3.stay_key,
        greatest(sepsis3.suspected_at, min(antibiotics.started_at)) as treated_at
    from {{ ref('sepsis3') }} as sepsis3
    inner join {{ ref('int_stays') }} as stays on sepsis3.stay_key = stays.stay_key
    left join {{ ref('int_antibiotic_records') }} as antibiotics
        on stays.patient_key = antibiotics.patient_key and antibiotics.dropped_because is null and sepsis3.suspected_at <= antibiotics.ended_at
    where sepsis3.is_sepsis
    group by sepsis3.stay_key, sepsis3.suspected_at
),

shock_windows as (
    select
        sepsis3.stay_key,
        sepsis3.onset_at,
        options.shock_lactate_hours,
        {{ add_hours('greatest(sepsis3.onset_at, treatment_starts.treated_at)', '-options.shock_hours_before_onset') }} as opens_at,
        {{ add_hours('sepsis3.onset_at', 'options.shock_hours_after_onset') }} as closes_at
    from {{ ref('sepsis3') }} as sepsis3
    inner join {{ ref('int_stays') }} as stays on sepsis3.stay_key = stays.stay_key
    inner join treatment_starts on sepsis3.stay_key = treatment_starts.stay_key
    inner join {{ select_options(['shock_lactate_hours', 'shock_hours_before_onset', 'shock_hours_after_onset']) }} as options
        on stays.source = options.source
),

infusions as (
    select
        rates.stay_key,
        rates.drug,
        rates.run_started_at as started_at,
        max(rates.ended_at) as ended_at
    from {{ ref('int_pressor_rates') }} as rates
    inner join {{ source('dictionary', 'pressors') }} as pressors on rates.drug = pressors.drug
    where pressors.is_vasopressor
    group by rates.stay_key, rates.drug, rates.run_started_at
    having max(rates.ended_at) >= rates.run_started_at + interval '1' hour
),

pairs as (
    select
        shock_windows.stay_key,
        infusions.drug,
        infusions.started_at,
        lactates.value as lactate,
        lactates.measured_at as lactate_at,
        case when lactates.value > 2 then greatest(shock_windows.onset_at, infusions.started_at, lactates.measured_at) end as onset_at
    from shock_windows
    inner join infusions
        on shock_windows.stay_key = infusions.stay_key and shock_windows.opens_at <= infusions.ended_at and shock_windows.closes_at >= infusions.started_at
    left join (select * from {{ ref('int_stay_events') }} where variable = 'lactate' and value is not null) as lactates
        on
            shock_windows.stay_key = lactates.stay_key
            and lactates.measured_at between shock_windows.opens_at and shock_windows.closes_at
            and lactates.measured_at >= {{ add_hours('infusions.started_at', '-shock_windows.shock_lactate_hours') }}
            and lactates.measured_at <= {{ add_hours('infusions.ended_at', 'shock_windows.shock_lactate_hours') }}
    where shock_windows.opens_at <= shock_windows.closes_at
),

ranked_pairs as (
    select
        *,
        row_number() over (partition by stay_key order by onset_at nulls last, lactate desc nulls last, started_at, drug nulls last, lactate_at nulls last) as pair_rank
    from pairs
),

labels as (
    select
        stays.stay_key,
        case
            when not sepsis3.is_sepsis then false
            when first_pair.stay_key is not null then first_pair.lactate > 2
            when sepsis3.is_sepsis then false
        end as is_septic_shock,
        first_pair.onset_at,
        case
            when first_pair.onset_at = sepsis3.onset_at then sepsis3.onset_hour
            when first_pair.onset_at is not null then least({{ get_hour_index('stays.icu_in_at', 'first_pair.onset_at') }}, stays.last_hour)
        end as onset_hour,
        sepsis3.onset_at as sepsis_onset_at,
        first_pair.drug as vasopressor,
        first_pair.started_at as vasopressor_started_at,
        first_pair.lactate,
        first_pair.lactate_at,
        2 * count(first_pair.lactate) over hospitals >= count(first_pair.drug) over hospitals as is_lactate_covered
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('core_stays') }} as recorded on stays.stay_key = recorded.stay_key
    inner join {{ ref('sepsis3') }} as sepsis3 on stays.stay_key = sepsis3.stay_key
    inner join {{ ref('int_support_records') }} as records on stays.stay_key = records.stay_key
    left join ranked_pairs as first_pair on stays.stay_key = first_pair.stay_key and first_pair.pair_rank = 1
    where records.is_shock_evaluable
    window hospitals as (partition by recorded.source, recorded.hospital)
),

fluids as (
    select labels.stay_key, sum(hours.fluid_in_ml) as volume_ml
    from labels
    inner join {{ ref('organ_support_hourly') }} as hours on labels.stay_key = hours.stay_key
    where hours.hour between labels.onset_hour - 23 and labels.onset_hour
    group by labels.stay_key
)

select
    stays.stay_key,
    labels.is_septic_shock,
    labels.onset_at,
    labels.onset_hour,
    labels.sepsis_onset_at,
    labels.vasopressor,
    labels.vasopressor_started_at,
    labels.lactate,
    labels.lactate_at,
    {{ round_float_error('fluids.volume_ml') }} as fluid_before_onset_ml
from {{ ref('int_stays') }} as stays
left join labels on stays.stay_key = labels.stay_key and labels.is_lactate_covered
left join fluids on labels.stay_key = fluids.stay_key
