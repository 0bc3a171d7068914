models:
  - name: int_creatinine_stages
    description: One row per stay and hour with a creatinine, with its KDIGO stage.
  - name: int_fluid_hours
    description: One row per stay and hour with a fluid record, with the volumes in and out.
  - name: int_pressor_hours
    description: One row per stay and hour with a vasopressor or inotrope, with each rate, the norepinephrine equivalent and SOFA-2 points.
  - name: int_respiratory_hours
    description: One row per stay and hour with a record of respiratory support, with its highest level.
  - name: int_sofa2_readings
    description: One row per stay and hour with an input of SOFA-2, with that hour's worst points for each.
  - name: int_support_records
    description: One row per ICU stay, with the record types that are covered for it, which decide where an outcome is NULL.
  - name: int_therapy_hours
    description: One row per stay and hour with renal replacement, ECMO or mechanical circulatory support.
  - name: int_urine_stages
    description: One row per stay and hour with a urine rate, with its stage for KDIGO and SOFA-2.
