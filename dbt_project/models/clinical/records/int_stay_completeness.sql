-- One row per ICU stay: what its record lacks for a label, as reasons of unknown_reasons.csv.
-- With no medication record, no antibiotic could have been seen. With no vital sign, the bedside chart is missing.
-- A dose in the emergency department has no admission id, and belongs to an admission of the next 48 hours.
-- An input of SOFA that a whole hospital lacks is no gap here: int_unresolved_scores finds the labels that it could change.
with medications as (
    select distinct
        patient_key,
        admission_key,
        case when admission_key is null then started_at end as unassigned_at
    from {{ ref('core_medications') }}
),

medicated as (
    select stays.stay_key
    from {{ ref('int_stays') }} as stays
    inner join medications on stays.patient_key = medications.patient_key
    where
        stays.admission_key = medications.admission_key
        or medications.unassigned_at between coalesce(stays.hospital_in_at, stays.icu_in_at) - interval '48' hour
        and coalesce(stays.hospital_out_at, stays.ended_at)
    union distinct
    select stays.stay_key
    from {{ ref('int_stays') }} as stays
    inner join {{ select_options(['require_medication_records']) }} as options on stays.source = options.source
    where not options.require_medication_records
),

uncovered as (
    select
        stay_key,
        max(record_type in ('medications', 'antibiotics')) as lacks_medications,
        max(case when needed_for = 'label' and record_type not in ('cultures', 'negative_cultures') then record_type end) as record_type,
        max(case when record_type in ('cultures', 'negative_cultures') then record_type end) as culture_type,
        max(case when needed_for = 'sofa' and not is_whole_hospital then record_type end) as sofa_type
    from {{ ref('int_uncovered_stays') }}
    group by stay_key
)

select
    stays.source,
    stays.stay_key,
    stays.is_open,
    stays.ends_before_it_begins,
    vital_signs.first_at is null as has_no_vital_signs,
    medicated.stay_key is null or coalesce(uncovered.lacks_medications, false) as has_no_medication_records,
    case
        when stays.ends_before_it_begins then 'ends_before_it_begins'
        when stays.age_years <= 14 and options.exclude_children then 'child'
        when uncovered.record_type is not null then uncovered.record_type || '_not_covered'
        when vital_signs.first_at is null then 'no_vital_signs'
        when medicated.stay_key is null then 'no_medication_records'
    end as record_reason,
    uncovered.culture_type || '_not_covered' as culture_reason,
    case when options.require_sofa_inputs then uncovered.sofa_type || '_not_covered' end as sofa_reason
from {{ ref('int_stays') }} as stays
inner join {{ select_options(['exclude_children', 'require_sofa_inputs']) }} as options on stays.source = options.source
left join {{ ref('int_stay_records') }} as vital_signs on stays.stay_key = vital_signs.stay_key and vital_signs.record_type = 'vital_signs'
left join medicated on stays.stay_key = medicated.stay_key
left join uncovered on stays.stay_key = uncovered.stay_key
