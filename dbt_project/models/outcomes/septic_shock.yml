models:
  - name: septic_shock
    description: >
      One row per ICU stay, with septic shock and its evidence. With a vasopressor and no shock, the evidence is the highest
      lactate that goes with it.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - expression_is_true: {name: shock_and_only_shock_has_an_onset, arguments: {condition: "coalesce(is_septic_shock, false) = (onset_at is not null)"}}
      - expression_is_true: {name: shock_never_precedes_sepsis, arguments: {condition: "onset_at >= sepsis_onset_at"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: is_septic_shock
        data_type: boolean
        description: Whether a septic stay had a vasopressor and a lactate above 2 mmol/L. NULL if sepsis or that lactate is unknown, and for every stay whose vasopressors or lactates are not covered, or whose hospital lacks that lactate in most septic stays on a vasopressor.
      - name: onset_at
        data_type: timestamp
        description: The latest of sepsis onset, the infusion's start and the lactate's draw.
      - name: onset_hour
        data_type: integer
        description: The ICU hour of that onset (h).
      - name: sepsis_onset_at
        data_type: timestamp
        description: Sepsis onset, as in sepsis3.
      - name: vasopressor
        data_type: string
        description: The drug that ran for an hour or more.
      - name: vasopressor_started_at
        data_type: timestamp
        description: That infusion's start.
      - name: lactate
        data_type: double
        description: The lactate that goes with it (mmol/L).
      - name: lactate_at
        data_type: timestamp
        description: When that was drawn.
      - name: fluid_before_onset_ml
        data_type: double
        description: Intake charted in the ICU in the 24 hours that end with onset's (mL). It is reported, and not required.

unit_tests:
  - name: shock_needs_sepsis_a_vasopressor_and_a_high_lactate
    description: >
      In hospital A, 1 has shock, 2 has a lactate of exactly 2, 3 has no lactate, 4 has an infusion of 59 minutes and 5 has no sepsis.
      In hospital B, two of three septic stays on a vasopressor have no lactate, so its case (6) and its control (9) are NULL too.
    model: septic_shock
    overrides:
      macros:
        select_options: "(select 'site' as source, 6 as shock_lactate_hours, 24 as shock_hours_before_onset, 72 as shock_hours_after_onset)"
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,source,icu_in_at,last_hour
          1,site,2150-01-01 00:00:00,99
          2,site,2150-01-01 00:00:00,99
          3,site,2150-01-01 00:00:00,99
          4,site,2150-01-01 00:00:00,99
          5,site,2150-01-01 00:00:00,99
          6,site,2150-01-01 00:00:00,99
          7,site,2150-01-01 00:00:00,99
          8,site,2150-01-01 00:00:00,99
          9,site,2150-01-01 00:00:00,99
      - input: ref('core_stays')
        format: csv
        rows: |
          stay_key,source,hospital
          1,site,A
          2,site,A
          3,site,A
          4,site,A
          5,site,A
          6,site,B
          7,site,B
          8,site,B
          9,site,B
      - input: ref('int_support_records')
        format: csv
        rows: |
          stay_key,is_shock_evaluable
          1,true
          2,true
          3,true
          4,true
          5,true
          6,true
          7,true
          8,true
          9,true
      - input: ref('sepsis3')
        format: csv
        rows: |
          stay_key,is_sepsis,suspected_at,onset_at,onset_hour
          1,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          2,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          3,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          4,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          5,false,,,
          6,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          7,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          8,true,2150-01-01 02:00:00,2150-01-01 03:00:00,2
          9,false,,,
      - input: ref('int_pressor_rates')
        format: csv
        rows: |
          stay_key,drug,run_started_at,ended_at
          1,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          2,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          3,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          4,norepinephrine,2150-01-01 10:00:00,2150-01-01 10:59:00
          5,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          6,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          7,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
          8,norepinephrine,2150-01-01 10:00:00,2150-01-01 11:00:00
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,variable,value,measured_at
          1,lactate,2.1,2150-01-01 17:00:00
          2,lactate,2,2150-01-01 17:00:00
          4,lactate,5,2150-01-01 17:00:00
          5,lactate,5,2150-01-01 17:00:00
          6,lactate,5,2150-01-01 17:00:00
      - input: source('dictionary', 'pressors')
        rows: [{drug: norepinephrine, is_vasopressor: true}]
      - {input: ref('int_antibiotic_records'), rows: []}
      - {input: ref('organ_support_hourly'), rows: []}
    expect:
      format: csv
      rows: |
        stay_key,is_septic_shock,onset_hour
        1,true,17
        2,false,
        3,,
        4,false,
        5,false,
        6,,
        7,,
        8,,
        9,,
