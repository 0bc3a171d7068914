-- One row per ICU stay: the days from ICU admission to the patient's death, and for how long a death would have shown.
-- A date alone counts in calendar days.
-- Death by a given day is NULL for every stay of a hospital, dead or alive, unless it is known for 90% of those who left
-- alive before that day. Otherwise it would be known mainly for the dead. A hospital with no such stay follows its source.
{% set days = [28, 90] %}

with durations as (
    select
        deaths.*,
        stays.source,
        stays.hospital,
        case
            when deaths.death_at = {{ start_of_day('deaths.death_at') }}
                then greatest({{ hours_between(start_of_day('stays.icu_in_at'), 'deaths.death_at') }} / 24, 0)
            when deaths.death_at is not null then greatest({{ hours_between('stays.icu_in_at', 'deaths.death_at') }} / 24, 0)
        end as days_to_death,
        case
            when deaths.followed_until is not null then greatest({{ hours_between('stays.icu_in_at', 'deaths.followed_until') }} / 24, 0)
        end as days_followed,
        {{ hours_between('stays.icu_in_at', 'coalesce(stays.hospital_out_at, stays.icu_out_at)') }} / 24 as days_to_discharge
    from {{ ref('int_deaths') }} as deaths
    inner join {{ ref('core_stays') }} as stays on deaths.stay_key = stays.stay_key
),

follow_up as (
    select
        *,
        {%- for day in days %}
        case
            when days_to_discharge >= {{ day }} or is_contradicted or coalesce(died_in_hospital, days_to_death <= days_to_discharge + 1) then null
            when days_followed >= {{ day }} or days_to_death is not null then 1.0
            else 0.0
        end as followed_to_day_{{ day }},
        {%- endfor %}
        -- Follow-up that was to end on a set date censors the dead as it does the living.
        days_followed > greatest(days_to_death, days_to_discharge) + 1 as has_censoring_date
    from durations
)

select
    stay_key,
    days_to_death,
    coalesce(days_to_death, days_followed) as follow_up_days,
    {%- for day in days %}
    case
        when coalesce(avg(followed_to_day_{{ day }}) over hospitals, avg(followed_to_day_{{ day }}) over sources) < 0.9 then null
        when has_censoring_date and days_followed < {{ day }} then null
        when days_to_death is not null then days_to_death <= {{ day }}
        when days_followed >= {{ day }} then false
    end as is_dead_by_day_{{ day }},
    {%- endfor %}
    case
        when not died_in_hospital then false
        when died_in_hospital then days_to_death <= 28
        when coalesce(days_to_death, days_followed) > 28 and days_to_discharge > 28 then false
    end as is_dead_in_hospital_by_day_28,
    case
        when not died_in_hospital then false
        when icu_out_at is null then null
        when death_at is not null then death_at <= icu_out_at
        when died_in_hospital is null and days_followed is not null then false
    end as is_dead_in_icu
from follow_up
window
    hospitals as (partition by source, hospital),
    sources as (partition by source)
