sources:
  - name: physionet
    schema: raw_physionet
    description: Files in the format of the PhysioNet/CinC 2019 challenge (Reyna et al. 2020).
    tables:
      - name: records
        description: >
          One row per row of the files, with NULL for missing values. Values are as written, except in the columns
          that `units` lists, which are converted.
          The dictionary's `challenge_column` gives each measurement's meaning and unit.
        columns:
          - {name: stay_id, data_type: varchar, description: "The file's stem, or a combined file's patient."}
          - {name: hospital, data_type: varchar, description: "The hospital column's value, the challenge's A or B, or unknown."}
          - {name: file_name, data_type: varchar, description: "The file that held the row, with its directories if its name is shared."}
          - {name: row_number, data_type: integer, description: "The row's place in its stay, from 0."}
          - {name: HR, data_type: double}
          - {name: O2Sat, data_type: double}
          - {name: Temp, data_type: double}
          - {name: SBP, data_type: double}
          - {name: MAP, data_type: double}
          - {name: DBP, data_type: double}
          - {name: Resp, data_type: double}
          - {name: EtCO2, data_type: double}
          - {name: BaseExcess, data_type: double}
          - {name: HCO3, data_type: double}
          - {name: FiO2, data_type: double}
          - {name: pH, data_type: double}
          - {name: PaCO2, data_type: double}
          - {name: SaO2, data_type: double}
          - {name: AST, data_type: double}
          - {name: BUN, data_type: double}
          - {name: Alkalinephos, data_type: double}
          - {name: Calcium, data_type: double}
          - {name: Chloride, data_type: double}
          - {name: Creatinine, data_type: double}
          - {name: Bilirubin_direct, data_type: double}
          - {name: Glucose, data_type: double}
          - {name: Lactate, data_type: double}
          - {name: Magnesium, data_type: double}
          - {name: Phosphate, data_type: double}
          - {name: Potassium, data_type: double}
          - {name: Bilirubin_total, data_type: double}
          - {name: TroponinI, data_type: double}
          - {name: Hct, data_type: double}
          - {name: Hgb, data_type: double}
          - {name: PTT, data_type: double}
          - {name: WBC, data_type: double}
          - {name: Fibrinogen, data_type: double}
          - {name: Platelets, data_type: double}
          - {name: Age, data_type: double}
          - {name: Gender, data_type: double}
          - {name: Unit1, data_type: double}
          - {name: Unit2, data_type: double}
          - {name: HospAdmTime, data_type: double}
          - {name: ICULOS, data_type: double}
          - {name: SepsisLabel, data_type: double}
      - name: units
        description: One row per variable that the files hold in a stated unit, other than the dictionary's.
        columns:
          - {name: variable, data_type: varchar, description: The dictionary's name.}
          - {name: unit, data_type: varchar, description: The unit that the values were converted from.}
