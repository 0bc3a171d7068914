"""A synthetic stay for each rule on eICU's records. The tests of tests/dbt/eicu share one build of them."""

from tests.support.eicu_tables import EicuTables

TABLES = EicuTables()
add_stay = TABLES.add_stay
HISTORY = "notes/Progress Notes/Past History/"
SHOCK = "cardiovascular|shock|vasopressors"
VENTILATION = "pulmonary|ventilation and oxygenation|mechanical ventilation"
ANTIBACTERIALS = "infectious diseases|medications|therapeutic antibacterials"


def add_transfer(name, first_platelets, second_platelets):
    """Two stays of one admission. The second begins as the first ends, in hour 72."""
    admission = {"patienthealthsystemstayid": 10_000 + len(TABLES.stay_ids), "uniquepid": name}
    first = add_stay(f"{name} 1", platelets=first_platelets, unitdischargeoffset=72 * 60, **admission)
    second = add_stay(
        f"{name} 2", platelets=second_platelets, has_medications=False, unitvisitnumber=2,
        hospitaladmitoffset=-73 * 60, hospitaldischargeoffset=128 * 60, **admission,
    )  # fmt: skip
    return first, second


def add_low_gas(name):
    return add_stay(name).add_lab(2, "paO2", 70).add_lab(2, "FiO2", 100)


def add_weighed_stay(name, admission_kg, flowsheet_kg, discharge_kg):
    stay = add_stay(name, admissionweight=admission_kg, dischargeweight=discharge_kg)
    return stay.add_flowsheet([10] if flowsheet_kg else [], "Bodyweight (kg)", flowsheet_kg, section="Weight")


# Suspicion
add_stay("named").add_order(28, "Some New Brand of Meropenem 1 g", drughiclseqno=900_001)
add_stay("by its code").add_order(28, None, drughiclseqno=900_001)
add_stay("by its class").add_order(28, None, drughiclseqno=900_002, gtc=19)
add_stay("from the cabinet").add_order(28, "CEFEPIME", route="MISC", frequency="Pyxis")
add_stay("cabinet route").add_order(28, "CEFEPIME", route="ZPYXVEND")
add_stay("no stop time").add_order(28, "CEFEPIME", hours=None, frequency="Q8H")
add_stay("no stop time, from the ward").add_order(-2, "CEFEPIME", hours=None, frequency="Once daily").add_lab(
    3, "platelets x 1000", 40
)
add_stay("single dose, no stop time").add_order(28, "CEFEPIME", hours=None, frequency="Once X1")
add_stay("another class").add_order(28, None, drughiclseqno=900_003, gtc=41)
add_stay("cancelled").add_order(28, "ANCEF", drugordercancelled="Yes")
add_stay("two days").add_order(28, "ANCEF", hours=48)
add_stay("eye drops").add_order(28, "TOBRAMYCIN", route="each eye")
add_stay("no medications", has_medications=False, hospitalid=2, age="> 89").add_infusion(
    "Vancomycin (ml/hr)", 100
)
for status in ("Alive", "Expired"):
    ending = {
        "unitdischargeoffset": 50 * 60,
        "hospitaldischargeoffset": 50 * 60,
        "hospitaldischargestatus": status,
    }
    add_stay(f"running, {status}", **ending).add_order(28, "ANCEF", hours=22)
    add_stay(f"stopped, {status}", **ending).add_order(28, "ANCEF", hours=8)
add_stay("admitted for sepsis", apacheadmissiondx="Sepsis, pulmonary").add_order(20, "ANCEF", hours=8)
add_stay("admitted for asthma", apacheadmissiondx="Asthma").add_order(20, "ANCEF", hours=8)
add_stay("admitted for sepsis, late dose", apacheadmissiondx="Sepsis, GI").add_order(28, "ANCEF", hours=8)
add_stay("admitted for sepsis, untreated", apacheadmissiondx="Sepsis, GI")
add_stay("listed antibacterials", apacheadmissiondx="Sepsis, GI").add_treatment(20, ANTIBACTERIALS)

# Transfers and the order of admissions
add_transfer("stable", [(1, 40)], [(1, 40)])[1].add_order(5, "CEFEPIME")
add_stay(
    "stable brain 1", platelets=[], unitdischargeoffset=72 * 60, patienthealthsystemstayid=9000
).add_charting(0, "Glasgow coma score", "GCS Total", 8)
add_stay(
    "stable brain 2", platelets=[], hospitaladmitoffset=-73 * 60, patienthealthsystemstayid=9000
).add_charting(0, "Glasgow coma score", "GCS Total", 8).add_order(5, "CEFEPIME")
add_transfer("worse", [(1, 140)], [(9, 40)])[1].add_order(5, "CEFEPIME")
add_transfer("ordered earlier", [(1, 250)], [(9, 40)])[0].add_order(70, "CEFEPIME")
add_transfer("one sepsis", [(1, 250), (65, 40)], [(1, 40)])[0].add_order(60, "CEFEPIME")
first_stay, second_stay = add_transfer("one course", [(1, 250)], [(9, 40)])
first_stay.add_order(2, "CEFEPIME", hours=70)
second_stay.add_order(5, "CEFEPIME")
add_stay("fatal", uniquepid="readmitted", age="61", hospitaldischargestatus="Expired")
add_stay("older", uniquepid="readmitted", age="61")
add_stay("younger", uniquepid="readmitted", age="60")
add_stay("earlier year", uniquepid="readmitted", age="60", hospitaldischargeyear=2014)
add_stay("step-down", uniquepid="stepped up", unitstaytype="stepdown/other")
add_stay("after step-down", uniquepid="stepped up")

# Organ scores
add_stay("per minute").add_infusion("Norepinephrine (mcg/min)", 16)
add_stay("volume").add_infusion("Levophed 4 mg/250 ml (ml/hr)", 300)
add_stay("turned off").add_infusion("Dopamine (mcg/kg/min)", 8).add_infusion(
    "Dopamine (mcg/kg/min)", "OFF", 150
)
add_stay("listed pressor").add_treatment(1, f"{SHOCK}|norepinephrine > 0.1 micrograms/kg/min")
add_stay("listed for sodium").add_treatment(
    1, "renal|electrolyte correction|treatment of hypernatremia|vasopressin"
)
add_stay("unnamed pressor").add_treatment(1, SHOCK)
add_stay("ordered pressor").add_order(1, None, drughiclseqno=2051, frequency="TITRATE")
add_stay("pressor as needed").add_order(1, "NOREPINEPHRINE", prn="Yes")
add_stay("pressor bolus").add_order(1, "EPINEPHrine", frequency="Once X1")
add_stay("charted as zero").add_order(1, "NOREPINEPHRINE").add_infusion("Norepinephrine (mcg/min)", 0, 30)
add_stay("flushed line").add_monitor_means(80, 31, 82, 79)
add_stay("one reading").add_monitor_means(45)
add_stay("low pressure").add_monitor_means(60, 75, 62)
add_stay("second name").add_charting(2, "Score (Glasgow Coma Scale)", "Value", 7)
add_stay("in words").add_charting(2, "Best Motor Response", "Value", "Flaccid").add_charting(
    2, "Best Verbal Response", "Value", "Incomprehensible sounds"
)
add_stay("mixed venous").add_lab(2, "paO2", 31).add_lab(2, "FiO2", 50)
add_low_gas("care plan").add_row(
    "careplangeneral", cplitemoffset=5, cplgroup="Ventilation", cplitemvalue="Ventilated - chronic dependency"
)
add_low_gas("ventilator mode").add_respiratory_charting(1, "Mechanical Ventilator Mode", "AC/CMV")
add_low_gas("tube").add_respiratory_charting(1, "O2 Device", "ETT")
add_low_gas("respiratory care").add_row("respiratorycare", respcarestatusoffset=30, ventstartoffset=20)
add_low_gas("respiratory care ended").add_row(
    "respiratorycare", respcarestatusoffset=100, priorventstartoffset=20, priorventendoffset=90
)
add_low_gas("listed ventilation").add_treatment(1, VENTILATION)
add_low_gas("stale list").add_charting(0, "O2 Admin Device", "O2 Admin Device", "NC").add_treatment(
    1, VENTILATION
)
add_stay("two gases").add_lab(2, "FiO2", 100).add_lab(2, "paO2", 446, 2).add_lab(2, "paCO2", 46, 2).add_lab(
    2, "paO2", 46, 3
).add_lab(2, "paCO2", 55, 3)

# Revisions and entry times
add_stay("corrected", platelets=[(1, 250)]).add_order(28, "CEFEPIME").add_lab(
    30, "platelets x 1000", 22, 31
).add_lab(30, "platelets x 1000", 224, 34)
add_stay("entered late").add_charting(2, "Heart Rate", "Heart Rate", 133, nursingchartentryoffset=5 * 60)
add_stay("ordered late").add_order(1, "NOREPINEPHRINE", drugorderoffset=6 * 60)
add_stay("fahrenheit").add_charting(2, "Temperature", "Temperature (F)", 102.2)
add_stay("deficit").add_lab(2, "Base Deficit", 8, 2).add_lab(2, "pH", 7.25).add_lab(2, "HCO3", 18)
add_stay("excess as deficit").add_lab(2, "Base Deficit", 8, 2).add_lab(2, "pH", 7.45).add_lab(2, "HCO3", 32)

# The fluid chart
add_stay("counted voids").add_flowsheet(range(0, 48, 3), "Urine", 1)
add_stay("counted and measured").add_flowsheet(range(0, 48, 12), "Urine", 150).add_flowsheet(
    range(3, 48, 6), "Urine Count", 1
)
add_stay("oliguria").add_flowsheet(range(0, 48, 2), "Urine", 5).add_flowsheet(range(1, 48, 2), "Urine", 3)
blank_stay = add_stay("blank forms")
for label in ("Urine", "Emesis", "Stool"):
    blank_stay.add_flowsheet(range(0, 48, 4), label, 0)
add_stay("anuria").add_flowsheet(range(0, 48, 4), "Urine", 0)
add_stay("irrigation").add_flowsheet(range(48), "URINE CATHETER", 3000)
add_stay("polyuria").add_flowsheet(range(48), "URINE CATHETER", 500)
add_stay("dialysis output").add_flowsheet([10], "HemodialysisOut", 1500)

# Weights
add_weighed_stay("flowsheet weight", None, 71, 75)
add_weighed_stay("discharge weight", 515, None, 75)
add_weighed_stay("admitted in pounds", 176, 80, 82)
add_weighed_stay("flowsheet converted twice", 80, 36, 36)
add_weighed_stay("others disagree", 176, 80, 170)
add_weighed_stay("impossible for the height", None, 30, 30)

# Diagnoses
add_stay("history", hospitalid=3).add_row(
    "pasthistory",
    pasthistorypath=f"{HISTORY}Organ Systems/Renal  (R)/Renal Failure/renal failure - hemodialysis",
).add_row("pasthistory", pasthistorypath=f"{HISTORY}Organ Systems/Pulmonary/COPD/COPD  - severe")
add_stay("healthy", hospitalid=3).add_row(
    "pasthistory", pasthistorypath=f"{HISTORY}Past History Obtain Options/No Health Problems"
)
add_stay("no history", hospitalid=3).add_row(
    "pasthistory", pasthistorypath=f"{HISTORY}Past History Obtain Options/Not Obtainable"
)
add_stay("uncoded problem", hospitalid=3).add_row(
    "diagnosis", diagnosisstring="endocrine|glucose metabolism|diabetes mellitus"
)
coded_stay = add_stay("codes", hospitalid=3)
for codes in ("E87.1", "E980.2, 965.00, T40.60", "V08", "36.10"):
    coded_stay.add_row("diagnosis", icd9code=codes)
