-- How does hospital mortality rise with the highest early SOFA score?
-- Each MIMIC patient's first ICU stay, so that a death counts once; over 14 years old. Wilson's 95% interval.
-- Stays that cannot be judged are left out, since a missing chart would pass for a low score.
-- $hours = 24: how much of the stay is scored
with scored as (
    select
        stays.died_in_hospital,
        least(max(sofa.sofa) // 3 * 3, 15) as band
    from mimic.stays as stays
    inner join mimic.cohort as cohort on stays.stay_id = cohort.stay_id
    inner join mimic.sofa_hourly as sofa on stays.stay_id = sofa.stay_id
    inner join mimic.sepsis3 as sepsis3 on stays.stay_id = sepsis3.stay_id
    where sepsis3.is_sepsis is not null and not cohort.is_later_stay and not cohort.is_child and sofa.hour < $hours
    group by stays.stay_id, stays.died_in_hospital
),

counted as (
    select
        band,
        count(died_in_hospital) as stays,
        count(*) filter (where died_in_hospital) as deaths,
        (deaths + 1.96 ^ 2 / 2) / (stays + 1.96 ^ 2) as centre,
        1.96 / (stays + 1.96 ^ 2) * sqrt(deaths * (stays - deaths) / stays + 1.96 ^ 2 / 4) as margin
    from scored
    group by band
    having stays > 0
)

select
    case when band = 15 then '15 or more' else concat(band, ' to ', band + 2) end as highest_sofa,
    stays,
    deaths,
    round(100 * deaths / stays, 1) as mortality_percent,
    round(100 * greatest(centre - margin, 0), 1) as lower_percent,
    round(100 * (centre + margin), 1) as upper_percent
from counted
order by band
