-- Who is in the MIMIC prediction cohort, with and without sepsis?
-- `cohort` is the prediction cohort, which leaves out most septic stays. stay_summary describes every stay.
-- The rows of Table 1 in the MIMIC early-prediction paper. Comorbidities come from discharge codes.
with stays as (
    select
        stays.*,
        sepsis3.is_sepsis
    from mimic.stays as stays
    inner join mimic.sepsis3 as sepsis3 on stays.stay_id = sepsis3.stay_id
    inner join mimic.cohort as cohort on stays.stay_id = cohort.stay_id
    where cohort.is_included
),

measures as (
    select
        is_sepsis,
        unnest(  -- noqa: AL03
            [
                (1, 'Stays', 'n', 1),
                (2, 'Diabetes', 'n (%)', has_diabetes_uncomplicated or has_diabetes_complicated),
                (3, 'Cancer', 'n (%)', has_solid_tumor or has_metastatic_cancer or has_lymphoma),
                (4, 'Died in hospital', 'n (%)', died_in_hospital),
                (5, 'Elixhauser score (van Walraven)', 'mean (SD)', elixhauser_score),
                (6, 'Age, years', 'mean (SD)', age_years),
                (7, 'Weight, kg', 'mean (SD)', weight_kg),
                (8, 'ICU stay, days', 'mean (SD)', icu_days)
            ]::struct(line integer, variable varchar, statistic varchar, value double)[],
            recursive := true
        )
    from stays
),

summaries as (
    select
        line,
        variable,
        statistic,
        is_sepsis,
        case statistic
            when 'n' then format('{}', count(*))
            when 'n (%)' then format('{:.0f} ({:.1f}%)', sum(value), 100 * avg(value))
            else concat(format('{:.1f}', avg(value)), format(' ({:.1f})', stddev_samp(value)))
        end as summary
    from measures
    group by line, variable, statistic, is_sepsis
)

select
    variable,
    statistic,
    max(summary) filter (where is_sepsis) as sepsis,
    max(summary) filter (where not is_sepsis) as no_sepsis
from summaries
group by line, variable, statistic
order by line
