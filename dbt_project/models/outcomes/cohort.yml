models:
  - name: cohort
    description: >
      One row per ICU stay, with a flag for each exclusion. A flag is set whether or not its option applies
      it.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('stays')", field: stay_key}}
      - expression_is_true: {name: the_cohort_has_only_evaluable_stays, arguments: {condition: "not is_included or is_septic_on_admission is not null"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: is_child
        data_type: boolean
        description: Aged 14 or less, or of unknown age.
      - name: is_carevue
        data_type: boolean
        description: Not charted wholly in MetaVision.
      - name: is_later_stay
        data_type: boolean
        description: Not the patient's first ICU stay.
      - name: is_surgical_service
        data_type: boolean
        description: Admitted to hospital by cardiac, vascular or thoracic surgery.
      - name: has_early_suspicion
        data_type: boolean
        description: Infection was suspected in this hospital admission more than 24 hours before the ICU, or the stay continues sepsis from an earlier ICU stay.
      - name: is_septic_on_admission
        data_type: boolean
        description: Onset came before the hour in the option admission_grace_hours. NULL if the records cannot tell.
      - name: rests_on_first_measurement
        data_type: boolean
        description: The SOFA rise rests on a component's first measurement. NULL if the stay is not evaluable.
      - name: is_included
        data_type: boolean
        description: Whether no applied exclusion is flagged.
      - name: is_included_first_episode
        data_type: boolean
        description: What is_included would be under episodes=first.
      - name: ends_before_it_begins
        data_type: boolean
        description: The discharge or the death is dated before ICU admission, so the stay is not evaluable.
      - name: has_no_vital_signs
        data_type: boolean
        description: No plausible vital sign was charted during the stay, so it is not evaluable.
      - name: has_no_medication_records
        data_type: boolean
        description: >
          The hospital admission has no prescription or administration record, or medications or antibiotics are not
          covered for it, so the stay is not evaluable.
      - name: has_no_culture_records
        data_type: boolean
        description: Suspicion needs a culture, and cultures are not covered for the stay, so it is not evaluable.
      - name: is_step_down
        data_type: boolean
        description: The unit gives intermediate and not intensive care.
      - name: has_unknown_label
        data_type: boolean
        description: is_sepsis is NULL, for the reason in sepsis3.unknown_reason, or sepsis3.is_onset_resolved is false.
