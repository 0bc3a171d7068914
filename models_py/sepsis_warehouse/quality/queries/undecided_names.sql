-- One row per name, the costliest first. A name is typed text, so a date or a long number in it is masked.
select
    kind,
    left(regexp_replace(coalesce(nullif(name, ''), '(empty)'), '\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}:\d\d\b|\d{6,}', '###', 'g'), 80) as name,
    record_count,
    stay_count,
    unknown_label_count
from undecided_names
order by unknown_label_count desc, stay_count desc, record_count desc, name
