-- One row per code of an extract that is mapped to no variable. Its values may be anything, so none is read.
select
    code,
    count(*) as row_count,
    count(distinct patient_id) as patient_count
from raw_site.events
where variable is null
group by code
order by row_count desc, code
