models:
  - name: int_charlson
    description: One row per hospital admission with a diagnosis, with its Charlson points before those for age.
  - name: int_chronic_dialysis
    description: One row per ICU stay with known diagnoses, which flags chronic dialysis so that it is not staged as acute kidney injury.
  - name: int_deaths
    description: One row per ICU stay, with the patient's time of death and end of follow-up, reconciled across records.
  - name: int_early_fluids
    description: One row per ICU stay with a fluid record, with its intake and balance before the ICU and in the first 3 and 24 hours.
  - name: int_episode_cultures
    description: One row per ICU stay with a culture near its suspicion of infection, with culture positivity.
  - name: int_first_antibiotics
    description: One row per ICU stay with an antibiotic, with the time of the first and whether a dose or an order dates it.
  - name: int_first_days
    description: One row per ICU stay, with the worst measurements and scores of its first day.
  - name: int_support_totals
    description: One row per ICU stay, with its hours and days of organ support, peak vasopressor dose and highest KDIGO stage.
  - name: int_survival
    description: One row per ICU stay, with days to death, length of follow-up and the mortality flags.
