"""URLs, licences and citations of the open data sets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dataset:
    """One zip at `host` + `path` or, if `file_count` is given, the files of an S3 bucket under `path`."""

    source: str
    host: str
    path: str
    licence: str
    citation: str
    file_count: int | None = None


ODBL = "Open Data Commons Open Database License v1.0"

DATASETS = {
    "physionet2019": Dataset(
        source="physionet",
        host="https://physionet-open.s3.amazonaws.com",
        path="challenge-2019/1.0.0/training/",
        file_count=40_336,
        licence=f"CC BY 4.0 by its page, and the {ODBL} by its licence file",
        citation="Reyna M et al. Early Prediction of Sepsis from Clinical Data: The PhysioNet/Computing in "
        "Cardiology Challenge 2019. Critical Care Medicine, 2020. "
        "https://physionet.org/content/challenge-2019/1.0.0/",
    ),
    "mimic3-demo": Dataset(
        source="mimic",
        host="https://physionet.org",
        path="content/mimiciii-demo/get-zip/1.4/",
        licence=ODBL,
        citation="Johnson A et al. MIMIC-III Clinical Database Demo, version 1.4. PhysioNet. "
        "https://physionet.org/content/mimiciii-demo/1.4/",
    ),
    "mimic4-demo": Dataset(
        source="mimic",
        host="https://physionet.org",
        path="content/mimic-iv-demo/get-zip/2.2/",
        licence=ODBL,
        citation="Johnson A et al. MIMIC-IV Clinical Database Demo, version 2.2. PhysioNet. "
        "https://physionet.org/content/mimic-iv-demo/2.2/",
    ),
    "eicu-demo": Dataset(
        source="eicu",
        host="https://physionet.org",
        path="content/eicu-crd-demo/get-zip/2.0.1/",
        licence=ODBL,
        citation="Pollard T et al. The eICU Collaborative Research Database. Scientific Data, 2018. "
        "https://physionet.org/content/eicu-crd-demo/2.0.1/",
    ),
}
