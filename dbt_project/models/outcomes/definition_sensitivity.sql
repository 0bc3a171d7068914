-- One row per source and definition: its cases and onsets over all ICU stays, compared with those of the warehouse as built.
{{ config(materialized='recorded_view') }}

select
    select_source_groups.name as source,
    labels.definition_id,
    labels.definition,
    count(case when labels.is_suspected then 1 end) as suspected_stays,
    count(case when labels.is_sepsis then 1 end) as cases,
    count(case when labels.is_septic_on_admission then 1 end) as cases_on_admission,
    count(case when labels.is_sepsis and not labels.is_septic_on_admission then 1 end) as cases_later,
    count(case when labels.is_sepsis and not built.is_sepsis then 1 end) as cases_gained,
    count(case when built.is_sepsis and not labels.is_sepsis then 1 end) as cases_lost,
    count(case when labels.onset_hour <> built.onset_hour then 1 end) as onsets_moved,
    median(cast(labels.onset_hour as double)) as median_onset_hour,
    median(cast(nullif(labels.onset_hour - built.onset_hour, 0) as double)) as median_move_hours
from {{ ref('labels_by_definition') }} as labels
inner join {{ ref('sepsis3') }} as built on labels.stay_key = built.stay_key
inner join {{ ref('core_stays') }} as stays on labels.stay_key = stays.stay_key
inner join {{ select_source_groups() }} as select_source_groups on stays.source = select_source_groups.source
group by select_source_groups.name, labels.definition_id, labels.definition
order by select_source_groups.name, labels.definition_id
