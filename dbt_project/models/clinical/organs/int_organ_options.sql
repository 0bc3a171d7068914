-- One row per stay, with its source's options for scoring organs.
select
    stays.stay_key,
    options.carry_last_value,
    options.intubated_gcs
from {{ ref('core_stays') }} as stays
inner join {{ select_options(['carry_last_value', 'intubated_gcs']) }} as options on stays.source = options.source
