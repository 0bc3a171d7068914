-- One row per stay and hour with a creatinine: its KDIGO stage (KDIGO 2012), against the patient's lowest of the 7 days before.
with draws as (
    select patient_key, measured_at, max(value) as creatinine
    from {{ ref('int_sofa_labs') }}
    where variable = 'creatinine'
    group by patient_key, measured_at
),

changes as (
    select
        *,
        {{ round_float_error('creatinine / nullif(min(creatinine) over previous_7_days, 0)') }} as ratio,
        {{ round_float_error('creatinine - min(creatinine) over previous_48_hours') }} as rise
    from draws
    window
        previous_7_days as (partition by patient_key order by measured_at range between interval '168' hour preceding and current row),
        previous_48_hours as (partition by patient_key order by measured_at range between interval '48' hour preceding and current row)
),

stages as (
    select
        stays.stay_key,
        changes.measured_at,
        {{ get_hour_index('stays.icu_in_at', 'changes.measured_at') }} as hour,
        case
            when changes.ratio >= 3 or (changes.creatinine >= 4 and (changes.ratio >= 1.5 or changes.rise >= 0.3)) then 3
            when changes.ratio >= 2 then 2
            when changes.ratio >= 1.5 or changes.rise >= 0.3 then 1
            else 0
        end as stage
    from changes
    inner join {{ ref('int_stays') }} as stays on changes.patient_key = stays.patient_key
    where changes.measured_at between stays.icu_in_at - interval '23' hour and stays.ended_at
)

select
    stay_key,
    hour,
    max(stage) as stage,
    {{ latest_value('stage', 'measured_at') }} as last_stage
from stages
group by stay_key, hour
