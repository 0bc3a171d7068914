-- One row per interval in which a drug ran at one rate.
{{ select_metavision_infusions('mimic4', source('mimic4', 'inputevents')) }}
