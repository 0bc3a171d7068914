-- One row per source, variable and text, for the variables whose text a rule reads.
select
    source,
    variable,
    charted_text,
    count(*) as value_count
from {{ ref('int_events') }}
where
    variable in (
        'oxygen_device', 'ventilator_mode', 'airway_event', 'gcs_verbal', 'specimen_type', 'intubated', 'ventilated',
        'renal_replacement', 'ecmo', 'ecmo_configuration', 'circulatory_support'
    )
    and not is_void
group by source, variable, charted_text
