models:
  - name: int_antibiotic_courses
    description: One row per course of a systemic antibiotic, with its first dose and the duration of treatment.
  - name: int_antibiotic_records
    description: One row per prescription or administration of a possible antibacterial, with the reason if it does not count.
  - name: int_carried_baselines
    description: One row per definition, stay and episode whose window overlaps an earlier ICU stay, with the baseline SOFA from that stay.
  - name: int_cultures
    description: One row per patient, time, specimen and kind of culture, with whether any result is positive.
  - name: int_definitions
    description: One row per source and definition of sepsis, with its options, where definition 0 is the warehouse as built.
  - name: int_drug_names
    description: One row per source and recorded drug name that is or may be an antibacterial's, with its generic name and kind.
  - name: int_drug_words
    description: One row per word of each recorded drug name, with its best match in the dictionary.
  - name: int_episode_labels
    description: One row per definition, stay and episode of suspected infection, with whether it qualifies as sepsis and its onset.
  - name: int_episode_rises
    description: One row per definition, stay and episode, with its baseline SOFA and the rise from it.
  - name: int_episode_windows
    description: One row per definition, stay and episode, with the window around suspicion in which SOFA must rise.
  - name: int_episodes
    description: One row per definition, stay and episode of suspected infection, with the antibiotic and culture that start it.
  - name: int_label_eligibility
    description: One row per definition and stay, with whether its records make it evaluable for a label.
  - name: int_label_scores
    description: One row per score (SOFA or SOFA-2), stay and ICU hour, with the total that labels compare with a baseline.
  - name: int_microbiology
    description: One row per microbiology result, classified by specimen, test and organism.
  - name: int_prior_labs
    description: One row per definition, stay, episode and SOFA lab, with the last result before the window, for the baseline.
