models:
  - name: int_episode_bounds
    description: One row per definition, stay and episode that an unresolved record could change, with bounds on its rise in SOFA.
  - name: int_possible_episodes
    description: One row per definition, stay and unresolved cause of a possible suspicion of infection, with whether it could qualify as sepsis.
  - name: int_possible_suspicions
    description: One row per definition, stay and suspicion of infection that an unresolved record could give, with bounds on its time.
  - name: int_unresolved_hours
    description: One row per stay and hour whose SOFA may be higher than scored, with the maximum difference.
  - name: int_unresolved_pairs
    description: One row per stay and pair of a dose and a culture of which either is unresolved, or unresolved dose alone.
  - name: int_unresolved_scores
    description: One row per stay and interval in which an unresolved record could raise SOFA, with its reason and maximum points.
  - name: int_unresolved_values
    description: One row per input of SOFA or shock whose number, time or patient is unresolved.
