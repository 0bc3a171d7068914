-- One row per ICU stay. Outcomes and comorbidities are known only at discharge, so no saved model reads them.
{% set query = 'select comorbidity, label from ' ~ source('dictionary', 'comorbidities') ~ ' order by position' %}
{% set comorbidities = run_query(query).rows if execute else [] %}

with charted_weights as (
    select stay_key, measured_at, value, min(value) over (partition by stay_key) as lowest_value
    from {{ ref('int_stay_events') }}
    where variable = 'weight'
),

-- A weight above 150 that is about 2.2 times another of the stay is in pounds.
admission_weights as (
    select
        weights.stay_key,
        {{ latest_value('weights.value', '-abs(' ~ seconds_between('weights.measured_at', 'stays.icu_in_at') ~ ')') }} as weight_kg
    from charted_weights as weights
    inner join {{ ref('int_stays') }} as stays on weights.stay_key = stays.stay_key
    where weights.value <= 150 or weights.value not between 1.9 * weights.lowest_value and 2.6 * weights.lowest_value
    group by weights.stay_key
),

elixhauser as (
    select
        admission_key,
        {%- for row in comorbidities %}
        max(comorbidity = '{{ row["comorbidity"] }}') as has_{{ row['comorbidity'] }},
        {%- endfor %}
        sum(van_walraven_points) as score
    from {{ ref('int_comorbidities') }}
    group by admission_key
),

-- An admission may be registered after its first ICU admission, and a discharge at the start of the day of death.
admissions as (
    select
        stays.stay_key,
        least(stays.hospital_in_at, min(stays.icu_in_at) over (partition by stays.patient_key, stays.admission_key, stays.hospital_in_at)) as started_at,
        greatest(
            stays.hospital_out_at,
            case when deaths.hospital_death_at <= stays.hospital_out_at + interval '24' hour then deaths.hospital_death_at end
        ) as ended_at
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('int_deaths') }} as deaths on stays.stay_key = deaths.stay_key
    where stays.hospital_out_at >= stays.hospital_in_at
),

stays_with_diagnoses as (
    select stay_key from {{ ref('int_stays') }}
    where
        admission_key in (select diagnoses.admission_key from {{ ref('core_diagnoses') }} as diagnoses)
        and stay_key not in (select uncovered.stay_key from {{ ref('int_uncovered_stays') }} as uncovered where uncovered.record_type = 'diagnoses')
)

select
    stays.stay_key,
    recorded.patient_id,
    recorded.admission_id,
    cast(row_number() over (
        partition by recorded.source, recorded.patient_id order by recorded.stay_order nulls last, stays.icu_in_at nulls last, stays.stay_key
    ) as integer) as stay_number,
    stays.icu_in_at,
    deaths.icu_out_at,
    {{ hours_between('stays.icu_in_at', 'deaths.icu_out_at') }} / 24 as icu_days,
    stays.hospital_in_at,
    stays.hospital_out_at,
    {{ hours_between('admissions.started_at', 'admissions.ended_at') }} / 24 as hospital_days,
    recorded.charting_system,
    recorded.care_unit,
    stays.is_step_down,
    recorded.service,
    recorded.admission_type,
    stays.age_years,
    stays.is_age_masked,
    stays.is_male,
    recorded.ethnicity,
    admission_weights.weight_kg,
    deaths.died_in_hospital,
    deaths.hospital_death_at as died_at,
    recorded.hospital,
    {%- for row in comorbidities %}
    {{- declare_column('has_' ~ row['comorbidity'], 'boolean', 'Elixhauser group, from discharge codes: ' ~ row['label']) }}
    case when stays_with_diagnoses.stay_key is not null then coalesce(elixhauser.has_{{ row['comorbidity'] }}, false) end as has_{{ row['comorbidity'] }},
    {%- endfor %}
    cast(case when stays_with_diagnoses.stay_key is not null then coalesce(elixhauser.score, 0) end as integer) as elixhauser_score
from {{ ref('int_stays') }} as stays
inner join {{ ref('core_stays') }} as recorded on stays.stay_key = recorded.stay_key
inner join {{ ref('int_deaths') }} as deaths on stays.stay_key = deaths.stay_key
left join admissions on stays.stay_key = admissions.stay_key
left join admission_weights on stays.stay_key = admission_weights.stay_key
left join elixhauser on stays.admission_key = elixhauser.admission_key
left join stays_with_diagnoses on stays.stay_key = stays_with_diagnoses.stay_key
