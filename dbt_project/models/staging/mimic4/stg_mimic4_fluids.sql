-- One row per volume that went in or came out.
{{ select_metavision_fluids('mimic4', source('mimic4', 'inputevents')) }}
