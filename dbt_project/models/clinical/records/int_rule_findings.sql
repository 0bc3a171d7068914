-- One row per record and action that a clinical rule took on it, for data_quality.
-- noqa: disable=AL03,LT11
{{ config(materialized='ephemeral') }}

with stays as (
    select * from {{ ref('int_stays') }}
),

gases as (
    select stays.source, gases.* from {{ ref('int_blood_gases') }} as gases inner join stays on gases.stay_key = stays.stay_key
),

gcs as (
    select stays.source, gcs.* from {{ ref('int_gcs') }} as gcs inner join stays on gcs.stay_key = stays.stay_key
),

rates as (
    select stays.source, rates.* from {{ ref('int_pressor_rates') }} as rates inner join stays on rates.stay_key = stays.stay_key
)

select source, 'pao2' as variable, 'dropped' as action, 'not arterial' as reason from gases where pao2 is not null and not is_arterial
union all select source, 'paco2', 'dropped', 'not arterial' from gases where paco2 is not null and not is_arterial
union all select source, 'sao2', 'dropped', 'not arterial' from gases where sao2 is not null and not is_arterial
union all select source, 'pao2', 'assumed', 'arterial, from its level' from gases where is_arterial and is_labelled_arterial is null
union all select source, 'pao2', 'unused', 'no FiO2, so no ratio' from gases where is_arterial and pao2 is not null and fio2 is null
union all select source, 'pao2', 'unused', 'above the inspired oxygen pressure, so no ratio' from gases where is_arterial and pao2 is not null and fio2 is not null and pao2_fio2_ratio is null
union all select source, 'gcs', 'assumed', 'a part was not charted' from gcs where is_partial
union all select source, 'gcs', 'converted', 'intubated' from gcs where gcs <> charted_gcs
union all select source, drug, 'dropped', dropped_because from {{ ref('int_pressor_orders') }} where dropped_because is not null
union all select source, drug, 'unused', 'within the first hour of an infusion' from rates where first_hour is null
union all select source, 'age_years', 'assumed', 'masked above 89' from stays where is_age_masked
union all select source, 'age_years', 'dropped', 'no patient record or birth date' from stays where age_years is null
union all select source, 'icu_out_at', 'assumed', 'missing or before admission' from stays where is_discharge_assumed
union all select source, 'icu_out_at', 'unused', 'after death, which ends the stay' from stays where ended_at < icu_out_at
union all select stays.source, 'died_at', 'dropped', 'more than a day before an ICU admission or a discharge alive' from stays inner join {{ ref('int_deaths') }} as deaths on stays.stay_key = deaths.stay_key where deaths.is_contradicted
union all select source, 'hospital_admission_hour', 'converted', 'after ICU admission, so 0' from stays where hospital_in_at > icu_in_at

union all

select
    source,
    drug,
    case when coalesce(rate_mcg_kg_min, rate_units_min) is null then 'assumed' when is_converted then 'converted' else 'kept' end,
    case
        when is_above_limit then 'above the limit of the drug, so the lowest band'
        when is_volume then 'a volume an hour, of unknown concentration, so the lowest band'
        when rate_units_min is not null then 'converted to units/min'
        when rate_mcg_kg_min is null then 'no rate, no weight or unknown unit, so the lowest band'
        when is_mislabelled then 'labelled in mg but read in µg'
        when is_converted then 'converted to µg/kg/min'
        else 'as recorded'
    end
from rates

union all

select
    source,
    'antibiotic',
    case when dropped_because is not null then 'dropped' when is_end_assumed then 'assumed' else 'kept' end,
    coalesce(dropped_because, case when is_end_assumed then 'no usable end, so it ends as it starts' else 'as recorded' end)
from {{ ref('int_antibiotic_records') }}

union all

select
    source,
    'culture',
    case when kind = 'other' then 'unused' when taken_at is null then 'dropped' when is_timed then 'kept' else 'assumed' end,
    case
        when kind = 'other' then 'not a clinical culture: ' || coalesce(specimen, 'no specimen')
        when taken_at is null then 'no time'
        when is_timed then 'as recorded'
        else 'a date with no time'
    end
from {{ ref('int_cultures') }}
