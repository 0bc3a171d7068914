-- How do the challenge's hospitals differ?
select
    coalesce(hospital, 'all') as hospital,
    count(*) as stays,
    cast(sum(recorded_hours) as bigint) as hours,
    count(*) filter (where is_sepsis) as septic,
    round(100 * septic / nullif(count(is_sepsis), 0), 1) as septic_percent,
    count(*) filter (where is_sepsis and not is_onset_known) as onset_unknown,
    median(onset_hour) filter (where is_onset_known) as median_onset_hour,
    round(median(age_years), 1) as median_age,
    round(100 * avg(cast(is_male as integer)), 1) as male_percent
from physionet.stays as stays
group by rollup (stays.hospital)
order by stays.hospital nulls last
