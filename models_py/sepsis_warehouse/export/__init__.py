"""Copies of results in a form that can leave the machine."""

from sepsis_warehouse.export.model import export_model

__all__ = ["export_model"]
