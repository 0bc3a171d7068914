-- The first error among all stays. With a `row_number`, the message follows that row's location.
with stays as (
    select
        file_index,
        patient_id,
        stay_id,
        path,
        path || coalesce(', patient ' || patient_id, '') as location,
        min(first_row) as first_row,
        sum(row_count) as row_count,
        sum(label_count) as label_count,
        case
            when list_unique(flatten(list(hours))) < sum(row_count) then list_mode(flatten(list(hours)))
        end as repeated_hour,
        min(min_hospital) as min_hospital,
        max(max_hospital) as max_hospital,
        arg_min_null(min_hospital, first_row) as first_hospital,
        bool_or(has_gender_0) as has_gender_0,
        bool_or(has_gender_2) as has_gender_2,
        min(error_row) as error_row,
        arg_min(row_error, error_row) as row_error
    from stay_summaries
    group by file_index, patient_id, stay_id, path
),

compared as (
    select
        *,
        count(patient_id) over same_file > 0 as has_patient_column,
        lag(path) over same_id as other_path,
        lag(patient_id) over same_id as other_patient_id,
        -- A combined file has its own coding. Files of one stay share theirs.
        has_gender_2 and not if(
            patient_id is null, (select bool_or(has_gender_0) from stays), bool_or(has_gender_0) over same_file
        ) as is_gender_ambiguous
    from stays
    window same_file as (partition by file_index), same_id as (partition by stay_id order by file_index, first_row)
),

errors as (
    select
        file_index,
        first_row,
        other_path,
        case when patient_id is null and has_patient_column then first_row else error_row end as row_number,
        case
            when patient_id is null and has_patient_column then 'this is a row with no patient in its patient column.'
            when row_error is not null then row_error
            when regexp_matches(replace(stay_id, ' ', ''), '[\pC\pZ]')
                then printf('%s: the stay id ''%s'' has a non-printable character. Rename it.', path, stay_id)
            when other_path <> path
                then printf(
                    'Stay %s is in both %s and %s. Keep one, or if they are different stays, rename one.',
                    stay_id, other_path, path
                )
            when other_path = path
                then printf('%s has patients ''%s'' and ''%s''. Use one form.', path, other_patient_id, patient_id)
            when min_hospital <> max_hospital
                then printf(
                    '%s is in two hospitals, ''%s'' and ''%s''. Give each stay an id of its own.',
                    location, min_hospital, max_hospital
                )
            -- Its earlier batch has been returned without the hospital.
            when first_hospital is null and min_hospital is not null
                then location || ' has no hospital in its first rows. Write the hospital on every row.'
            when repeated_hour is not null
                then printf('%s has more than one row for ICULOS %d.', location, repeated_hour)
                || if(patient_id is null, ' A file of several stays needs a Patient_ID column.', '')
            when label_count between 1 and row_count - 1
                then printf('%s lacks SepsisLabel on %d of its %d rows.', location, row_count - label_count, row_count)
            when is_gender_ambiguous
                then 'Gender in ' || path || ' seems to be coded 1 and 2, which does not say which is male. '
                || 'Write M and F, or 1 for male and 0 for female.'
        end as message
    from compared
)

select file_index, row_number, message
from errors
where message is not null
order by row_number is null, other_path is null, file_index, first_row
limit 1
