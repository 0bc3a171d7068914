-- Keeps the stays for which the evaluated condition is true, and returns the counts of that step of the flow.
create or replace table memory.main.cohort_stays as
select * exclude ("#condition") from memory.main.evaluated_stays where "#condition" order by source, stay_id;

select
    count(*) filter ("#condition") as stays,
    count(distinct (source, patient_id)) filter ("#condition") as patients,
    count(*) filter (not "#condition") as excluded,
    count(*) filter ("#condition" is null) as unknown
from memory.main.evaluated_stays
