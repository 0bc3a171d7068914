sources:
  - name: eicu
    schema: raw_eicu
    description: The files of eICU-CRD 2.0 (Pollard et al. 2018), cut to these columns and to the items of dictionary/items.csv.
    tables:
      - name: patient
        description: One row per unit stay. Offsets, here and elsewhere, are minutes from its admission.
        config:
          meta:
            unique_key: patientunitstayid
            sex_column: gender
            needs_rows: true
            is_stays: true
            refuse:
              - >
                select 'has stay ' || patientunitstayid || ', which is longer than the limit of 1,000 days.'
                from raw_eicu.patient where unitdischargeoffset > 1000 * 24 * 60
              - >
                select 'has the age ''' || age || '''. Write whole years, or > 89.'
                from raw_eicu.patient where try_cast(age as double) is null and replace(age, ' ', '') <> '>89'
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: patienthealthsystemstayid, data_type: bigint}
          - {name: uniquepid, data_type: varchar}
          - {name: hospitalid, data_type: bigint}
          - {name: gender, data_type: varchar}
          - {name: age, data_type: varchar}
          - {name: ethnicity, data_type: varchar}
          - {name: apacheadmissiondx, data_type: varchar}
          - {name: unittype, data_type: varchar}
          - {name: unitadmitsource, data_type: varchar}
          - {name: unitvisitnumber, data_type: integer}
          - {name: unitstaytype, data_type: varchar, config: {meta: {optional: true}}}
          - {name: admissionheight, data_type: double, config: {meta: {optional: true}}}
          - {name: admissionweight, data_type: double}
          - {name: dischargeweight, data_type: double, config: {meta: {optional: true}}}
          - {name: unitdischargeoffset, data_type: integer}
          - {name: unitdischargestatus, data_type: varchar}
          - {name: hospitaladmitoffset, data_type: integer}
          - {name: hospitaldischargeoffset, data_type: integer}
          - {name: hospitaldischargeyear, data_type: integer}
          - {name: hospitaldischargestatus, data_type: varchar}
      - name: lab
        description: Laboratory results, one row per revision.
        config: {meta: {item_column: labname, needs_rows: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: labresultoffset, data_type: integer}
          - {name: labresultrevisedoffset, data_type: integer}
          - {name: labname, data_type: varchar}
          - {name: labresult, data_type: double}
          - {name: labresulttext, data_type: varchar}
      - name: nursecharting
        description: What nurses charted. A row is named by its value's name or, where that is just Value, by its label.
        config: {meta: {item_column: [nursingchartcelltypevalname, nursingchartcelltypevallabel], needs_rows: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: nursingchartoffset, data_type: integer}
          - {name: nursingchartentryoffset, data_type: integer, config: {meta: {optional: true}}}
          - {name: nursingchartcelltypevallabel, data_type: varchar}
          - {name: nursingchartcelltypevalname, data_type: varchar}
          - {name: nursingchartvalue, data_type: varchar}
      - name: respiratorycharting
        description: Oxygen and ventilator settings.
        config: {meta: {item_column: respchartvaluelabel, needs_rows_if: select count(*) >= 200 from raw_eicu.patient}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: respchartoffset, data_type: integer}
          - {name: respchartentryoffset, data_type: integer, config: {meta: {optional: true}}}
          - {name: respchartvaluelabel, data_type: varchar}
          - {name: respchartvalue, data_type: varchar}
      - name: vitalperiodic
        description: The monitor's values every five minutes, which nobody has checked.
        config: {meta: {needs_rows: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: integer}
          - {name: heartrate, data_type: double}
          - {name: sao2, data_type: double}
          - {name: respiration, data_type: double}
          - {name: etco2, data_type: double}
          - {name: systemicsystolic, data_type: double}
          - {name: systemicdiastolic, data_type: double}
          - {name: systemicmean, data_type: double}
      - name: vitalaperiodic
        description: The monitor's cuff pressures, which nobody has checked.
        config: {meta: {needs_rows: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: observationoffset, data_type: integer}
          - {name: noninvasivesystolic, data_type: double}
          - {name: noninvasivediastolic, data_type: double}
          - {name: noninvasivemean, data_type: double}
      - name: physicalexam
        description: Doctors' examinations.
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: physicalexamoffset, data_type: integer}
          - {name: physicalexampath, data_type: varchar}
          - {name: physicalexamvalue, data_type: varchar}
      - name: careplangeneral
        description: The plan of care, which says who is intubated.
        config: {meta: {item_column: cplgroup}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: cplitemoffset, data_type: integer}
          - {name: cplgroup, data_type: varchar}
          - {name: cplitemvalue, data_type: varchar}
      - name: intakeoutput
        description: Fluids in and out, under each hospital's own labels.
        config: {meta: {needs_rows_if: select count(*) >= 200 from raw_eicu.patient}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: intakeoutputoffset, data_type: integer}
          - {name: intakeoutputentryoffset, data_type: integer, config: {meta: {optional: true}}}
          - {name: cellpath, data_type: varchar}
          - {name: celllabel, data_type: varchar}
          - {name: cellvaluenumeric, data_type: double}
      - name: infusiondrug
        description: Infusion rates, charted at points in time. The unit is the end of the name.
        config: {meta: {needs_rows_if: select count(*) >= 200 from raw_eicu.patient}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: infusionoffset, data_type: integer}
          - {name: drugname, data_type: varchar}
          - {name: drugrate, data_type: varchar}
          - {name: patientweight, data_type: varchar}
      - name: medication
        description: Drug orders, many with a code and no name.
        config: {meta: {needs_rows: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: drugorderoffset, data_type: integer}
          - {name: drugstartoffset, data_type: integer}
          - {name: drugstopoffset, data_type: integer}
          - {name: drugordercancelled, data_type: varchar}
          - {name: drugname, data_type: varchar}
          - {name: drughiclseqno, data_type: integer}
          - {name: gtc, data_type: integer}
          - {name: routeadmin, data_type: varchar}
          - {name: frequency, data_type: varchar}
          - {name: prn, data_type: varchar, config: {meta: {optional: true}}}
      - name: treatment
        description: The list of active treatments, listed whole at each update. It shows dialysis, ventilation and vasopressors.
        config: {meta: {optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: treatmentoffset, data_type: integer}
          - {name: treatmentstring, data_type: varchar}
      - name: microlab
        description: Cultures, which few hospitals send.
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: culturetakenoffset, data_type: integer}
          - {name: culturesite, data_type: varchar}
          - {name: organism, data_type: varchar}
      - name: diagnosis
        description: The list of active problems, with ICD-9 and ICD-10 codes.
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: icd9code, data_type: varchar}
          - {name: diagnosisstring, data_type: varchar, config: {meta: {optional: true}}}
          - {name: diagnosispriority, data_type: varchar}
      - name: pasthistory
        description: The diseases that a patient had before admission.
        config: {meta: {optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: pasthistorypath, data_type: varchar}
      - name: respiratorycare
        description: The start of the current ventilation, and the start and end of the one before. An offset of 0 is a missing time.
        config: {meta: {optional: true}}
        columns:
          - {name: patientunitstayid, data_type: bigint}
          - {name: respcarestatusoffset, data_type: integer}
          - {name: ventstartoffset, data_type: integer}
          - {name: priorventstartoffset, data_type: integer}
          - {name: priorventendoffset, data_type: integer}
