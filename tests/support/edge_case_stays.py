"""Synthetic MIMIC-III stays with records that only the full database has, for tests/dbt/mimic."""

SYSTEMIC = [
    ("Linezolid", "PO OR ENTERAL TUBE"),
    ("Linezolid", "ENTERAL TUBE ONLY ? NOT ORAL"),
    ("Linezolid", " p.o. "),
    ("NEO*IV*Ampicillin Sodium", "IV INFUSION"),
    ("Gentamycin", "IVPB"),
    ("Piperacilli 4.5g/100mL 100mL Bag", "IV"),
    ("Tinidazole", "NGT"),
    ("Moxifloxacin", "PO"),
]
UNDECIDED = [("Vancomycin", "BY PIGEON"), ("Vancomycin", None), ("Cefnovum", "IV")]
NOT_SYSTEMIC = [
    ("Vancomycin", "IVT"),
    ("Vancomycin 1mg/0.1mL", "IV"),
    ("Gentamicin 2.5 mg/mL in Sodium Citrate 4%", "IV"),
    ("Meropenem Desensitization", "IV"),
    ("*NF* Cefotetan Desensitisation", "IV"),
    ("Cefepime Graded Challenge", "IV"),
    ("Doxycycline/Placebo", "PO"),
    ("Penicillamine", "PO"),
    ("Rifaximin", "PO"),
]
ORGANISMS = {
    "NEGATIVE": False,
    "No growth to date.": False,
    "CANCELLED": False,
    "GRAM NEGATIVE ROD(S)": True,
    "S. AUREUS POSITIVE; MRSA NEGATIVE": True,
    "PENDING": None,
}
# What is charted at one time, and the points for a PaO2/FiO2 ratio of 80 an hour later.
AIRWAYS = {
    ((226732, "Bipap mask "), (227580, 12), (226732, "Nasal cannula")): 4,
    ((467, "Nasal Cannula"), (468, "CPAP Mask")): 4,
    ((226732, "Endotracheal tube"),): 4,
    ((467, "Endotracheal"),): 4,
    ((720, "SIMV+PS"),): 4,
    ((226732, "Endotracheal tube"), (226732, "T-piece")): 2,
    ((226732, "Tracheostomy tube"),): 2,
    ((506, 5), (467, "Cannula")): 2,
    ((506, 5), (467, "Vapotherm")): 2,
    ((227577, "Not applicable"),): 2,
    ((720, "Warp"),): 2,
    ((467, "Snorkel"),): 2,
}
# Norepinephrine's rate, unit and the order's weight, and the rate in µg/kg/min.
RATES = {
    (0.06, "mg/kg/min", 1): 0.06,
    (0.005, "mg/kg/min", 1): 0.005,
    (0.06, "mg/kg/min", 80): 0.06,
    (0.0002, "mg/kg/min", 80): 0.2,
    (8, "mg/min", 100): 0.08,
    (3, "drops", 80): None,
}
# Stays with an unresolved record, and their onset_hour, is_onset_resolved and first_episode_onset_hour.
UNRESOLVED_ONSETS = {
    "hidden first rise": (112, False, None),
    "spurious first rise": (20, False, None),
    "undecided first dose": (112, False, 112),
    "hidden earlier rise": (112, False, 112),
    "unrelated unresolved value": (112, True, 112),
}


def add_rise_and_culture(stay, hour=30):
    return stay.lab(1, "platelets", 245).lab(hour + 2, "platelets", 72).culture(hour)


def admit_all(hospital):
    admit = hospital.admit
    for drug, route in SYSTEMIC + NOT_SYSTEMIC + UNDECIDED:
        add_rise_and_culture(admit((drug, route))).prescribe(31, drug, route)
    add_rise_and_culture(admit("withdrawn")).prescribe(31, days=0)
    for organism in ORGANISMS:
        admit(("grew", organism)).culture(3, organism=organism).give(4)
    admit("unseen specimen").culture(3, "MOON DUST").culture(4, "MOON DUST").give(4)
    admit("specimen spelt otherwise").culture(3, "Fluid, other ").give(4)
    for entries in AIRWAYS:
        stay = admit(entries).gas(1, 80, 100)
        for item, value in entries:
            stay.chart(0, item, value)
    for rate, unit, weight in RATES:
        admit((rate, unit, weight)).infuse(0, 3, "norepinephrine", rate, rateuom=unit, patientweight=weight)

    amounts, both = admit("amounts only", system="carevue"), admit("amounts and rates", system="carevue")
    both.carevue_rate(0, 30043, 10).carevue_rate(2.5, 30043, 0)
    for hour in (1, 2, 3):
        amounts.carevue_amount(hour, 30120, 0.4)
        both.carevue_amount(hour, 30043, 40)
    admit("amount in MetaVision").infuse(0, 3, "dopamine", None, amount=50)
    twice_daily = admit("urine every 12 hours")
    for hour in range(0, 72, 12):
        twice_daily.urine(hour, 60)

    add_rise_and_culture(admit("dead before the rise", hours=70, died=40), 45).give(38).chart(50, 220045, 80)
    admit("cultured after death", hours=70, died=40).lab(32, "platelets", 72).give(31).culture(45, "TISSUE")
    admit("death with no time", hours=70, died=48)
    add_rise_and_culture(admit("no vitals", has_vitals=False)).give(31).chart(-3, 220045, 80).chart(
        3, 220045, 0
    )
    admit("ends first", hours=-5)
    admit("dies first", died=-5)
    add_rise_and_culture(admit("no medications", has_medications=False))
    add_rise_and_culture(admit("doses only", has_medications=False)).give(31)

    # Each is certainly septic by hour 112, whatever its unresolved record means.
    for name in UNRESOLVED_ONSETS:
        stay = admit(name, hours=160).lab(0, "platelets", 245).lab(40, "platelets", 245)
        stay.lab(112, "platelets", 72).suspect(110, "vancomycin")
    hospital.stays["hidden first rise"].suspect(10).lab(12, "platelets", 99_999)
    hospital.stays["spurious first rise"].suspect(50).lab(0, "bilirubin", 99_999).lab(20, "bilirubin", 2)
    hospital.stays["undecided first dose"].culture(26).prescribe(26, "Cefnovum").lab(28, "platelets", 72)
    hospital.stays["hidden earlier rise"].lab(100, "creatinine", 99_999)
    hospital.stays["unrelated unresolved value"].lab(150, "creatinine", 99_999)
    for sex in ("Male", "female", " m", None):
        admit(("sex", sex), sex=sex)
