"""Synthetic stays in eICU's layout. Times are hours from unit admission."""

import csv
from collections import defaultdict

from sepsis_warehouse.ingest.declared_tables import read_declared_tables
from sepsis_warehouse.ingest.dictionary import read_dictionary

FLOWSHEET = "flowsheet|Flowsheet Cell Labels|I&O|"


class EicuTables:
    def __init__(self):
        self.rows = defaultdict(list)
        self.stay_ids = {}

    def add_stay(self, name, *, platelets=((1, 250), (30, 40)), has_medications=True, **patient):
        """A stay of 120 hours in an admission of 200. By default, SOFA rises by 3 in hour 30."""
        stay_id = self.stay_ids[name] = len(self.stay_ids) + 1
        defaults = {
            "patienthealthsystemstayid": stay_id, "uniquepid": f"001-{stay_id}", "hospitalid": 1,
            "gender": "Female", "age": "60", "unitvisitnumber": 1, "unitstaytype": "admit",
            "admissionweight": 80, "admissionheight": 175,
            "unitdischargeoffset": 120 * 60, "hospitaladmitoffset": -60, "hospitaldischargeoffset": 200 * 60,
            "hospitaldischargeyear": 2015, "hospitaldischargestatus": "Alive",
        }  # fmt: skip
        stay = Stay(self.rows, stay_id).add_row("patient", **defaults | patient)
        stay.add_charting(0, "Heart Rate", "Heart Rate", 80)
        stay.add_lab(1, "total bilirubin", 0.5).add_lab(1, "creatinine", 0.8)
        stay.add_row("vitalperiodic", observationoffset=5, heartrate=80)
        stay.add_row("vitalaperiodic", observationoffset=5, noninvasivemean=85)
        for hour, count in platelets:
            stay.add_lab(hour, "platelets x 1000", count)
        return stay.add_order(0, "HEPARIN", route="SC") if has_medications else stay

    def write_files(self, directory):
        for table in read_declared_tables("eicu", read_dictionary()):
            # The releases differ in the case of their files' names.
            with (directory / f"{table.name.title()}.csv").open("w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, [column.name for column in table.columns])
                writer.writeheader()
                writer.writerows(self.rows[table.name])


class Stay:
    def __init__(self, rows, stay_id):
        self.rows, self.stay_id = rows, stay_id

    def add_row(self, table, **row):
        self.rows[table].append({"patientunitstayid": self.stay_id} | row)
        return self

    def add_charting(self, hour, label, name, value, **row):
        return self.add_row(
            "nursecharting", nursingchartoffset=hour * 60, nursingchartcelltypevallabel=label,
            nursingchartcelltypevalname=name, nursingchartvalue=value, **row,
        )  # fmt: skip

    def add_respiratory_charting(self, hour, label, value):
        return self.add_row(
            "respiratorycharting", respchartoffset=hour * 60, respchartvaluelabel=label, respchartvalue=value
        )

    def add_lab(self, hour, name, value, revised_hour=None):
        return self.add_row(
            "lab", labresultoffset=hour * 60 + 10, labname=name, labresult=value,
            labresultrevisedoffset=revised_hour and revised_hour * 60 + 20,
        )  # fmt: skip

    def add_order(self, hour, name, route="IV", hours=96, **row):
        """With `hours` None, the order has no stop time."""
        stop_offset = 0 if hours is None else (hour + hours) * 60 + 1
        return self.add_row(
            "medication", drugname=name, routeadmin=route, drugstartoffset=hour * 60 + 1,
            drugstopoffset=stop_offset, **row,
        )  # fmt: skip

    def add_infusion(self, name, rate, minute=120):
        return self.add_row("infusiondrug", infusionoffset=minute, drugname=name, drugrate=rate)

    def add_treatment(self, hour, path):
        return self.add_row("treatment", treatmentoffset=hour * 60, treatmentstring=path)

    def add_monitor_means(self, *means):
        for index, mean in enumerate(means):
            self.add_row("vitalperiodic", observationoffset=120 + 5 * index, systemicmean=mean)
        return self

    def add_flowsheet(self, hours, label, value, section="Output (ml)"):
        for hour in hours:
            self.add_row(
                "intakeoutput", intakeoutputoffset=hour * 60, cellpath=f"{FLOWSHEET}{section}|{label}",
                celllabel=label, cellvaluenumeric=value,
            )  # fmt: skip
        return self
