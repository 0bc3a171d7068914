-- One row per row of the last batch of `stay_summaries`, in the order of the input.
with stays as (
    select file_index, patient_id, min(min_hospital) as hospital, sum(row_count) as total_row_count
    from stay_summaries
    group by file_index, patient_id
)

select
    stay_id,
    coalesce(hospital, default_hospital) as hospital,
    file_name,
    cast(total_row_count - row_count as integer) + cast(generate_subscripts(input_rows, 1) - 1 as integer) as row_number
from stay_summaries as parts
inner join stays on parts.file_index = stays.file_index and parts.patient_id is not distinct from stays.patient_id
where batch_index = $batch_index
order by parts.file_index, unnest(input_rows)
