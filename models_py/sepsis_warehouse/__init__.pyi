from sepsis_warehouse.cohort import describe_cohort as describe_cohort
from sepsis_warehouse.common.errors import SepsisError as SepsisError
from sepsis_warehouse.explain import explain_model as explain_model
from sepsis_warehouse.explain import explain_records as explain_records
from sepsis_warehouse.explain import explain_stay as explain_stay
from sepsis_warehouse.export import export_model as export_model
from sepsis_warehouse.modelling.recipes import Recipe as Recipe
from sepsis_warehouse.modelling.recipes.custom import recipe_of as recipe_of
from sepsis_warehouse.modelling.stack import Stack as Stack
from sepsis_warehouse.predict import predict as predict
from sepsis_warehouse.quality import write_quality_report as write_quality_report
from sepsis_warehouse.query import run_query as run_query
from sepsis_warehouse.report import write_report as write_report
from sepsis_warehouse.runs import Run as Run
from sepsis_warehouse.runs import load_run as load_run
from sepsis_warehouse.synthetic import generate as generate
from sepsis_warehouse.train import train as train
from sepsis_warehouse.validation.comparison import compare as compare
from sepsis_warehouse.validation.external_validation import validate as validate
from sepsis_warehouse.validation.recalibration import adapt as adapt
from sepsis_warehouse.warehouse import build as build
from sepsis_warehouse.warehouse import connect as connect

__version__: str
