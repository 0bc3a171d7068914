name: sepsis_warehouse
profile: sepsis_warehouse
require-dbt-version: [">=1.12.0", "<1.13.0"]

model-paths: [dbt_project/models]
macro-paths: [dbt_project/macros]
test-paths: [dbt_project/tests]
seed-paths: []
snapshot-paths: []
analysis-paths: []

flags:
  # Patient data stays on the machine.
  send_anonymous_usage_stats: false

on-run-start: "{{ sepsis_warehouse.prepare_warehouse() }}"
on-run-end: "{{ sepsis_warehouse.finish_run(results) }}"

# docs/architecture.md explains the layers. A model is built from the sources with events (`has_events: true`), from
# hourly files (false), or from both (unset). One kind's models are disabled when only the other is given. With neither,
# everything can still be parsed, compiled and documented, and `dbt run` says what to set.
# dbt allows no var or macro in `+enabled`, so its two expressions repeat the names of `sepsis_schemas`. A test compares them.
models:
  sepsis_warehouse:
    +materialized: recorded_table
    staging:
      <<: &events
        +enabled: "{{ (env_var('SEPSIS_MIMIC_DIR', '') ~ env_var('SEPSIS_EICU_DIR', '') ~ env_var('SEPSIS_SITE_DIR', '') != '' or env_var('SEPSIS_PHYSIONET_DIR', '') == '') | as_bool }}"
        +meta: {has_events: true}
      +materialized: ephemeral
      +schema: staging
      physionet: &hourly
        +enabled: "{{ (env_var('SEPSIS_PHYSIONET_DIR', '') != '' or env_var('SEPSIS_MIMIC_DIR', '') ~ env_var('SEPSIS_EICU_DIR', '') ~ env_var('SEPSIS_SITE_DIR', '') == '') | as_bool }}"
        +meta: {has_events: false}
      shared:
        # It finds the raw tables in `graph`, which is empty while dbt collects dependencies.
        stg_input_rows: {+meta: {reads_all_raw_tables: true}}
    core:
      +schema: core
      +materialized: recorded_view
      <<: *events
    clinical:
      +schema: clinical
      <<: *events
    outcomes:
      +schema: marts
      <<: *events
      # `sepsis build --only labels` stops at the models with this tag.
      sofa_hourly: &labels {+tags: labels}
      sepsis3_evidence: *labels
      attrition: *labels
      data_quality: *labels
      coverage: *labels
      undecided_names: *labels
    features:
      +schema: features
      events: *events
      hourly_files: {<<: [*hourly, *labels]}
    studies:
      +schema: features

vars:
  # The registry of sources, for dbt and for Python. A key is the source's schema, its flag and the NAME of SEPSIS_NAME_DIR.
  #   releases     The display name of each release. `own_release` is the one that holds a user's own patients.
  #   numbers      Each name that the models know the source by, and a number that keeps its keys unique. Never change one.
  #   reader       The module of sepsis_warehouse.ingest that opens the files. Default: event_tables.
  #   defaults     Its own defaults for `sepsis_options`.
  sepsis_schemas:
    mimic:
      help: A MIMIC-III or MIMIC-IV directory. Give it twice for both.
      has_events: true
      releases: {mimic3: MIMIC-III, mimic4: MIMIC-IV}
      numbers: {mimic3: 0, mimic4: 1}
      id_types: {stay_id: bigint, patient_id: bigint, admission_id: bigint}
    eicu:
      help: An eICU directory.
      has_events: true
      releases: {eicu: eICU}
      numbers: {eicu: 2}
      id_types: {stay_id: bigint, patient_id: varchar, admission_id: bigint}
      defaults: {cultures: none, min_antibiotic_days: 3, min_antibiotic_doses: 1, exclude_carevue: false}
    site:
      help: A hospital's own extract.
      has_events: true
      has_calendar_dates: true
      reader: extract
      releases: {site: an own extract}
      own_release: site
      numbers: {site: 3}
      id_types: {stay_id: varchar, patient_id: varchar, admission_id: varchar}
      defaults: {exclude_carevue: false, require_times_of_day: true}
    physionet:
      help: "Hourly files in the 2019 challenge's format: a directory, zip or CSV."
      has_events: false
      reader: hourly
      releases: {physionet2019: PhysioNet 2019, hourly: other hourly data}
      own_release: hourly
      numbers: {physionet: 9}
      id_types: {stay_id: varchar, patient_id: varchar}

  # An option without choices is a whole number.
  sepsis_options:
    definition:
      default: default
      choices: [default, challenge, mimic_code, ricu, yaib]
      description: Sets the options that come nearest to another tool's labels. See sepsis_definitions.
    carry_last_value:
      default: true
      choices: [true, false]
      description: With no platelets, bilirubin, creatinine or GCS in 24 hours, the last one stands.
    intubated_gcs:
      default: last_before
      choices: [last_before, normal, as_charted]
      description: The GCS of an intubated patient.
    culture_to_antibiotic_hours:
      default: 72
      highest: 720
      description: Longest wait from a culture to an antibiotic.
    antibiotic_to_culture_hours:
      default: 24
      highest: 720
      description: Longest wait from an antibiotic to a culture.
    cultures:
      default: clinical
      choices: [clinical, blood, all, none]
      description: The specimens that show suspicion of infection. With none, antibiotics alone show it.
    paired_cultures:
      default: every
      choices: [every, earliest]
      description: Whether a first dose pairs with every culture in reach, or only the earliest.
    min_antibiotic_days:
      default: 0
      highest: 30
      description: Days that antibiotic treatment must go on for.
    min_antibiotic_doses:
      default: 2
      highest: 24
      description: With no cultures, how many doses or orders must start within a day.
    require_medication_records:
      default: true
      choices: [true, false]
      description: Whether a stay with no medication record cannot be judged. False suits a table of antibiotics alone.
    require_sofa_inputs:
      default: true
      choices: [true, false]
      description: Whether an input of SOFA that is not covered makes labels NULL. False scores it as normal.
    require_times_of_day:
      default: false
      choices: [true, false]
      description: Whether a label is NULL if it depends on the time of day of a culture or antibiotic with only a date.
    hours_before_suspicion:
      default: 48
      highest: 720
      description: How long before suspicion the SOFA window opens.
    hours_after_suspicion:
      default: 24
      highest: 720
      description: How long after suspicion the SOFA window closes.
    sofa_baseline:
      default: lowest
      choices: [lowest, first, zero]
      description: The score that SOFA must rise 2 points above.
    episodes:
      default: any
      choices: [any, first]
      description: Whether any episode of suspicion can make a stay septic, or only its first.
    onset:
      default: sofa_rise
      choices: [sofa_rise, suspicion, earlier]
      description: The moment that counts as onset.
    admission_grace_hours:
      default: 4
      highest: 720
      description: An onset before this ICU hour is sepsis on admission.
    shock_lactate_hours:
      default: 6
      highest: 720
      description: How long before or after a vasopressor infusion a lactate may be drawn, to show septic shock.
    shock_hours_before_onset:
      default: 24
      highest: 720
      description: How long before sepsis onset the window for septic shock opens.
    shock_hours_after_onset:
      default: 72
      highest: 720
      description: How long after sepsis onset the window for septic shock closes.
    exclude_children:
      default: true
      choices: [true, false]
      description: The cohort keeps only patients older than 14, and only they get a label.
    exclude_carevue:
      default: true
      choices: [true, false]
      description: The cohort keeps only stays charted in MetaVision.
    exclude_later_stays:
      default: true
      choices: [true, false]
      description: The cohort keeps only each patient's first ICU stay.
    exclude_surgical_services:
      default: true
      choices: [true, false]
      description: The cohort leaves out admissions to cardiac, vascular and thoracic surgery.
    exclude_step_down_stays:
      default: true
      choices: [true, false]
      description: The cohort leaves out stays in intermediate care.
    exclude_early_suspicion:
      default: true
      choices: [true, false]
      description: The cohort leaves out stays with suspicion more than 24 hours before ICU admission.
    exclude_septic_on_admission:
      default: true
      choices: [true, false]
      description: The cohort leaves out stays that were septic on admission.
    exclude_first_measurement_rises:
      default: false
      choices: [true, false]
      description: The cohort leaves out cases whose SOFA rise rests on a first measurement.

  # What the option `definition` sets. A source that has no cultures by default keeps that.
  sepsis_definitions:
    challenge:
      {cultures: blood, min_antibiotic_days: 3, min_antibiotic_doses: 1, hours_before_suspicion: 24,
      hours_after_suspicion: 12, onset: earlier}
    mimic_code:
      {cultures: all, paired_cultures: earliest, min_antibiotic_days: 0, min_antibiotic_doses: 2, sofa_baseline: zero,
      carry_last_value: false, intubated_gcs: normal}
    ricu: &ricu
      {cultures: all, min_antibiotic_days: 0, min_antibiotic_doses: 2, episodes: first, carry_last_value: false,
      intubated_gcs: normal}
    yaib: {<<: *ricu, min_antibiotic_days: 3, min_antibiotic_doses: 1, admission_grace_hours: 6}

  # The changes to those options that definition_sensitivity tries. A variant's index is its definition_id.
  # A named definition starts from the defaults, and keeps the warehouse's SOFA. `score` is no option, because
  # Sepsis-3 was defined on the original SOFA.
  sepsis_variants:
    - {sofa_baseline: lowest}
    - {sofa_baseline: first}
    - {sofa_baseline: zero}
    - {onset: sofa_rise}
    - {onset: suspicion}
    - {onset: earlier}
    - {hours_before_suspicion: 48, hours_after_suspicion: 24}
    - {hours_before_suspicion: 24, hours_after_suspicion: 12}
    - {cultures: clinical}
    - {cultures: blood}
    - {cultures: all}
    - {episodes: any}
    - {episodes: first}
    - {min_antibiotic_days: 0}
    - {min_antibiotic_days: 3}
    - {definition: challenge}
    - {definition: mimic_code}
    - {definition: ricu}
    - {definition: yaib}
    - {cultures: none}
    - {score: sofa2}
