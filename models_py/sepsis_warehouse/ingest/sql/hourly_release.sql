-- The challenge's own data is a file for each stay, under its own name, from one of its two hospitals.
select
    case
        when bool_and(stay_id similar to 'p[0-9]{6}' and starts_with(file_name, stay_id || '.') and hospital in ('A', 'B'))
            then 'physionet2019'
        else 'hourly'
    end
from raw_physionet.records
where row_number = 0
