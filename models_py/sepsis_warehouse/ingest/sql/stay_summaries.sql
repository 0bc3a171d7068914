-- One row per stay in a batch of `hourly_rows`. A stay that spans batches gets a row in each.
with checked_rows as (
    select
        *,
        coalesce(hospital, hospital_id, hospital_name) as stated_hospital,
        case
            when not coalesce(iculos between 0 and 87660 and iculos = trunc(iculos), false)
                then 'ICULOS is ' || coalesce(printf('%g', iculos), 'missing') || ', but must be a whole hour from 0 to 87,660.'
            when sepsislabel not in (0, 1) then printf('SepsisLabel is %g, but must be 0 or 1.', sepsislabel)
        end as row_error
    from hourly_rows
),

stays as (
    select
        file_index,
        Patient_ID as patient_id,
        min(row_number) as first_row,
        count(*) as row_count,
        count(sepsislabel) as label_count,
        list_sort(list(row_number)) as input_rows,
        list(try_cast(iculos as integer)) as hours,
        min(stated_hospital) as min_hospital,
        max(stated_hospital) as max_hospital,
        bool_or(gender = 0) as has_gender_0,
        bool_or(gender = 2) as has_gender_2,
        min(row_number) filter (row_error is not null) as error_row,
        arg_min(row_error, row_number) as row_error,
        -- The two middle values, which are equal if the count is odd.
        quantile_disc(columns($checked_columns), [0.5, 0.5000001])
    from checked_rows
    group by file_index, patient_id
)

select
    columns(lambda name: name not in $checked_columns and name not in ('name', 'stem')),
    list_value(*columns($checked_columns)) as middle_values,
    $batch_index as batch_index,
    coalesce(get_stay_id(patient_id), files.stem) as stay_id,
    get_challenge_hospital(files.path, coalesce(patient_id, files.name)) as default_hospital
from stays
inner join files using (file_index)
