{# NULL unless the text says male or female. #}
{% macro is_male(sex) -%}
    case when upper(trim({{ sex }})) in ('M', 'MALE') then true when upper(trim({{ sex }})) in ('F', 'FEMALE') then false end
{%- endmacro %}


{# A rate that is charted at `charted_at` ends at the next entry with the same `partition_columns`, or after 4 hours.
   Of two entries at one time, the higher `rate` applies. #}
{% macro get_rate_end(charted_at, partition_columns, rate) -%}
    least(
        lead({{ charted_at }}) over (partition by {{ partition_columns }} order by {{ charted_at }} nulls last, {{ rate }} nulls last),
        {{ charted_at }} + interval '4' hour
    )
{%- endmacro %}


{# The rows of `relation`, with the `timeline_number` and `admission_minute` of their eICU stay. A row of an unknown stay is kept. #}
{% macro join_eicu_timelines(relation) -%}
    (
        select
            recorded.*,
            coalesce(timelines.timeline_number, recorded.patientunitstayid) as timeline_number,
            coalesce(timelines.admission_minute, 0) as admission_minute
        from {{ relation }} as recorded
        left join {{ ref('stg_eicu_timelines') }} as timelines on recorded.patientunitstayid = timelines.patientunitstayid
    )
{%- endmacro %}


{% macro select_eicu_rows(table) -%}
    {{ join_eicu_timelines(source('eicu', table)) }}
{%- endmacro %}


{# The timestamp of an `offset` from unit admission, in a row of select_eicu_rows. eICU has no dates, so every timeline
   begins at one synthetic timestamp. Its seconds keep any time from being midnight, which would be read as a date with no time. #}
{% macro get_eicu_timestamp(offset) -%}
    (timestamp '2100-01-01 00:00:30' + (admission_minute + ({{ offset }})) * interval '1' minute)
{%- endmacro %}


{# Whether `text`, in lower case, has a match for the regular expression `pattern`. False for NULL. #}
{% macro matches_pattern(text, pattern) -%}
    coalesce(regexp_extract(lower({{ text }}), '{{ pattern }}', 0) <> '', false)
{%- endmacro %}
