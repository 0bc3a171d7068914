sources:
  - name: mimic3
    schema: raw_mimic3
    description: >
      The MIMIC-III files, cut to the columns listed here and to the items of dictionary/items.csv.
      Events are matched to stays by patient and time, because their stay and admission ids are often missing.
    tables:
      - name: patients
        description: One row per patient.
        config: {meta: {unique_key: subject_id, sex_column: gender, needs_rows: true}}
        columns:
          - &subject_id {name: subject_id, data_type: bigint, config: {meta: {required: true}}}
          - {name: gender, data_type: varchar}
          - {name: dod, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: dob, data_type: timestamp}
      - name: admissions
        description: One row per hospital admission.
        config: {meta: {unique_key: hadm_id, needs_rows: true}}
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: admittime, data_type: timestamp}
          - {name: dischtime, data_type: timestamp}
          - {name: deathtime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: admission_type, data_type: varchar, config: {meta: {optional: true}}}
          - {name: ethnicity, data_type: varchar, config: {meta: {optional: true}}}
          - {name: hospital_expire_flag, data_type: integer}
      - name: icustays
        description: One row per ICU stay.
        config: {meta: {unique_key: icustay_id, is_stays: true, stay_span: [icustay_id, intime, outtime]}}
        columns:
          - *subject_id
          - {name: hadm_id, data_type: bigint}
          - {name: icustay_id, data_type: bigint}
          - {name: dbsource, data_type: varchar}
          - {name: first_careunit, data_type: varchar}
          - {name: intime, data_type: timestamp}
          - {name: outtime, data_type: timestamp}
      - name: services
        description: One row per change of the responsible hospital service.
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: transfertime, data_type: timestamp}
          - {name: curr_service, data_type: varchar}
      - name: diagnoses_icd
        description: ICD-9 codes, assigned at hospital discharge.
        config:
          meta:
            # No diagnosis has these codes, and 0389 (septicaemia) is in any ICU's data.
            refuse:
              - >
                select 'has the code ' || icd9_code || ', which has lost its leading zero, as happens in a spreadsheet. Use the original file.'
                from raw_mimic3.diagnoses_icd where icd9_code similar to '[0-9]{1,2}|389'
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: seq_num, data_type: integer}
          - {name: icd9_code, data_type: varchar}
      - name: chartevents
        description: Bedside charting.
        config: {meta: {item_column: itemid, needs_rows: true}}
        columns:
          - *subject_id
          - &item_as_text {name: itemid, data_type: varchar, config: {meta: {read_as: integer}}}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
          - {name: error, data_type: integer}
      - name: labevents
        description: Laboratory results, from outside the ICU too.
        config: {meta: {item_column: itemid, needs_rows: true}}
        columns:
          - *subject_id
          - *item_as_text
          - {name: charttime, data_type: timestamp}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
      - name: outputevents
        description: Fluids out, of every item.
        config:
          meta:
            refuse:
              - >
                select 'has a header but no rows of any item in dictionary/items.csv. The labels would be wrong without them.'
                from raw_mimic3.outputevents
                having count(*) filter (itemid::varchar in (select item_id from dictionary.items where release = 'mimic3')) = 0
        columns:
          - *subject_id
          - {name: itemid, data_type: integer}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: value, data_type: double}
          - {name: iserror, data_type: integer}
      - name: inputevents_cv
        description: CareVue infusions, as rates charted at points in time. Every item is kept, for its volume.
        config:
          meta:
            # A few stays can really have had no infusion.
            needs_rows_if: select count(*) >= 20 from raw_mimic3.icustays where lower(dbsource) = 'carevue'
        columns:
          - *subject_id
          - {name: itemid, data_type: integer}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: amount, data_type: double}
          - {name: amountuom, data_type: varchar, config: {meta: {optional: true}}}
          - {name: rate, data_type: double}
          - {name: rateuom, data_type: varchar}
          - {name: stopped, data_type: varchar}
      - name: inputevents_mv
        description: MetaVision infusions and doses, as intervals. Every item is kept, for its volume.
        config:
          meta:
            needs_rows_if: select count(*) >= 20 from raw_mimic3.icustays where lower(dbsource) = 'metavision'
        columns:
          - *subject_id
          - {name: hadm_id, data_type: bigint}
          - {name: itemid, data_type: integer}
          - {name: starttime, data_type: timestamp}
          - {name: endtime, data_type: timestamp}
          - {name: storetime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: amount, data_type: double}
          - {name: amountuom, data_type: varchar, config: {meta: {optional: true}}}
          - {name: rate, data_type: double}
          - {name: rateuom, data_type: varchar}
          - {name: patientweight, data_type: double}
          - {name: cancelreason, data_type: integer}
          - {name: statusdescription, data_type: varchar}
      - name: procedureevents_mv
        description: MetaVision procedures.
        config: {meta: {item_column: itemid}}
        columns:
          - *subject_id
          - {name: itemid, data_type: integer}
          - {name: starttime, data_type: timestamp}
          - {name: endtime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: storetime, data_type: timestamp, config: {meta: {optional: true}}}
          - {name: cancelreason, data_type: integer}
          - {name: statusdescription, data_type: varchar}
      - name: prescriptions
        description: Drug orders, dated but not timed.
        config: {meta: {needs_rows: true}}
        columns:
          - *subject_id
          - {name: hadm_id, data_type: bigint}
          - {name: startdate, data_type: timestamp}
          - {name: enddate, data_type: timestamp}
          - {name: drug, data_type: varchar}
          - {name: route, data_type: varchar}
      - name: microbiologyevents
        description: One row per specimen, organism and antibiotic tested.
        config: {meta: {needs_rows: true}}
        columns:
          - *subject_id
          - {name: chartdate, data_type: timestamp}
          - {name: charttime, data_type: timestamp}
          - {name: spec_type_desc, data_type: varchar}
          - {name: org_name, data_type: varchar}
