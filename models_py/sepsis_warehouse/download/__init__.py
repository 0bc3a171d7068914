"""Downloads the open data sets."""

from sepsis_warehouse.download.datasets import DATASETS, Dataset
from sepsis_warehouse.download.downloader import download

__all__ = ["DATASETS", "Dataset", "download"]
