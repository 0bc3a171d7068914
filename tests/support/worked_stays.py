"""One synthetic stay for each error-prone rule. The expected results are in tests/dbt/mimic."""

from datetime import datetime, timedelta

from tests.support.synthetic_mimic3 import INTUBATED, MIDNIGHT


def admit_all(hospital):
    for admit_group in (
        admit_value_cases,
        admit_respiration_cases,
        admit_cardiovascular_cases,
        admit_renal_and_cns_cases,
        admit_suspicion_cases,
        admit_onset_cases,
        admit_cohort_cases,
    ):
        admit_group(hospital.admit)


def admit_value_cases(admit):
    # These come first in CHARTEVENTS, to mislead any reader that infers VALUE's type.
    monitored = admit("long chart")
    for number in range(150_000):
        monitored.chart(number % 72, 220045, 80)
    monitored.chart(1, 220045, "irregular").chart(2, 220045, 'a "wide" complex').chart(2.5, 220045, 99)
    admit("masked age", born=datetime(1850, 3, 1), start=datetime(2150, 3, 1))
    temperatures = admit("temperatures").chart(0, 678, 100.4).chart(1, 223762, 100.4)
    temperatures.chart(2, 223761, 37).chart(3, 223762, 60)
    admit("censored platelets").lab(0, "platelets", "<5")
    admit("late result").lab(-20, "bilirubin", 0.5).lab(2.5, "platelets", 40).urine(1, 30).urine(1.5, 20)
    admit("weights").chart(5, 226531, 220).chart(30, 224639, 104)
    screened = admit("screens").chart(1, 220210, 22).chart(2, 220179, 100).gcs(3, 4, 4, 6)
    screened.chart(4, 220045, 91).chart(5, 223762, 35.9).chart(5.5, 223762, 37).lab(6, 51144, 11)
    coded = admit("comorbid")
    for sequence_number, code in enumerate(
        ["5712", "4280", "25000", "25040", "1970", "1629", "27800"], start=1
    ):
        coded.add("diagnoses_icd", seq_num=sequence_number, icd9_code=code)


def admit_respiration_cases(admit):
    for fio2 in (0.6, 60, 100, 4, 0):
        admit(f"FiO2 {fio2}").chart(0, 223835, fio2).gas(0.5, 90)
    admit("CareVue FiO2", system="carevue").chart(0, 190, 0.6).gas(0.5, 90)
    admit("own FiO2").chart(0, 223835, 100).gas(0.5, 84, 28)
    admit("FiO2 4 hours old").chart(0, 223835, 60).gas(4, 90)
    admit("FiO2 too old").chart(0, 223835, 60).gas(4.25, 90)
    admit("venous").gas(0.5, 40, 50, "VEN")
    admit("ventilated 250").peep(0).gas(0.5, 125, 50)
    admit("not ventilated 90").gas(0.5, 90, 100)
    admit("ventilated 90").peep(0).gas(8, 90, 100)
    admit("ventilation lapsed").peep(0).gas(8.25, 90, 100)
    admit("BiPAP").chart(0, 226732, "Bipap mask ").gas(1, 90, 100)
    admit("high flow").peep(0).chart(0.5, 226732, "High flow nasal cannula").gas(1, 90, 100)
    admit("room air").peep(0).chart(0.5, 467, "None").gas(1, 90, 100)
    admit("extubated in CareVue").peep(0).chart(0.5, 640, "Extubated").gas(1, 90, 100)
    extubated = admit("extubated").peep(0).gas(1, 90, 100)
    extubated.add("procedureevents_mv", itemid=227194, starttime=extubated.at(0.5))


def admit_cardiovascular_cases(admit):
    admit("errors").chart(0, 220052, 30, error=1).chart(0.25, 220052, 75, error=0).chart(0.5, 220052, 65)
    rewritten = admit("rewritten").infuse(0, 2, "norepinephrine", 0.4, statusdescription="Rewritten")
    rewritten.infuse(0, 2, "norepinephrine", 0.04)
    admit("brief pressor").infuse(0.25, 1.2, "norepinephrine", 0.5)
    admit("rate change").infuse(0, 0.75, "norepinephrine", 0.5).infuse(0.75, 1.25, "norepinephrine", 0.05)
    admit("order's weight").chart(0, 224639, 100).infuse(
        0, 2, "norepinephrine", 8, rateuom="mcg/min", patientweight=50
    )
    weighed = admit("charted weight", system="carevue").chart(0, 762, 50).chart(1.5, 763, 100)
    weighed.carevue_rate(0, 30047, 8, "mcgmin").carevue_rate(1, 30047, 8, "mcgmin")
    weighed.carevue_rate(1.75, 30047, 8, "mcgmin", stopped="Stopped")
    admit("no weight", system="carevue").carevue_rate(0, 30047, 80, "mcgmin").chart(9, 762, 50)


def admit_renal_and_cns_cases(admit):
    admit("first urine").urine(0.75, 80)
    admit("late morning lab").lab(5, "creatinine", 4.0).lab(31, "creatinine", 4.0)
    oliguric, irrigated, sparse = admit("oliguric"), admit("irrigated"), admit("sparse urine")
    for hour in range(40):
        oliguric.urine(hour, 15)
        irrigated.urine(hour, 15).urine(hour, 300, item=227488)
    for hour in range(0, 72, 24):
        sparse.urine(hour, 15)
    admit("intubated").gcs(0, 3, 4, 6).gcs(30, 1, INTUBATED, 1).gcs(60, eye=2)
    admit("arrives intubated").gcs(0, 1, INTUBATED, 4).gcs(1, eye=1, motor=5)
    admit("total only", system="carevue").chart(0, 198, 9)


def admit_suspicion_cases(admit):
    admit("antibiotic first").give(6).culture(15)
    admit("dates only").prescribe(0).culture(0, timed=False)
    admit("date and timed culture").prescribe(0).culture(9).culture(30, "URINE")
    admit("date, culture late next day").prescribe(0).culture(40)
    admit("prescribed and given").prescribe(0).give(14).culture(20)
    admit("given after midnight").prescribe(24, days=3).give(49).culture(55)
    no_ids = admit("no ids", start=MIDNIGHT + timedelta(hours=17)).prescribe(0, icustay_id=None).culture(1)
    no_ids.lab(-2, "creatinine", 2.5, hadm_id=None, icustay_id=None)
    first = admit("first of two stays").suspect(5)
    admit("second of two stays", start=MIDNIGHT + timedelta(days=14), after=first)
    admit("meropenem").prescribe(0, "Meropenem").culture(3)
    admit("brand name").prescribe(0, "*NF* Zosyn").culture(3)
    admit("eye ointment").prescribe(0, "Erythromycin 0.5% Ophth Oint", "BOTH EYES").culture(3)
    admit("line lock").prescribe(0, "Vancomycin Antibiotic Lock").culture(3)
    admit("antiviral").give(2, item=225837).prescribe(0, "Acyclovir").culture(3)
    admit("screen").give(2).culture(3, "MRSA SCREEN")
    admit("ongoing course", hours=120).give(0).give(40).give(80).culture(81)
    chained = admit("chain of pairs", hours=120).give(70)
    for hour in (0, 20, 30, 50, 60):
        chained.culture(hour)


def admit_onset_cases(admit):
    admit("rise in hour 0").lab(50 / 60, "platelets", 90).suspect(8)
    chronic = admit("chronic kidneys").lab(-30 * 24, "creatinine", 6).suspect(2)
    for hour in (3, 27, 51):
        chronic.lab(hour, "creatinine", 6)
    admit("unknown kidneys").lab(6, "creatinine", 6).suspect(2)
    admit("falling platelets").lab(1, "platelets", 200).lab(20, "platelets", 90).suspect(18)
    admit("quick fall").lab(0, "platelets", 200).lab(2, "platelets", 90).prescribe(0, days=3).culture(1)
    later = admit("second episode", hours=160).lab(1, "platelets", 200).suspect(2)
    later.lab(110, "platelets", 90).suspect(100, "vancomycin")


def admit_cohort_cases(admit):
    admit("child", born=datetime(2140, 1, 1))
    admit("vascular surgery", service="VSURG")
    admit("suspected on the ward").culture(-30).prescribe(-30)
    admit("no discharge time", hours=None)
