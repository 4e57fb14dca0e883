"""From a CSV file to a comparison, a diagnosis or predictions, with either twin."""

from twinlearn.tables.agreement import disagreements
from twinlearn.tables.comparison import Comparison, Result, compare
from twinlearn.tables.diagnosis import Diagnosis, diagnose
from twinlearn.tables.prediction import predict_file
from twinlearn.tables.predictor import Predictor, fit, load_predictor
from twinlearn.tables.reading import Format
from twinlearn.tables.report import write_report
from twinlearn.tables.table import Table, read_table

__all__ = [
    "Comparison",
    "Diagnosis",
    "Format",
    "Predictor",
    "Result",
    "Table",
    "compare",
    "diagnose",
    "disagreements",
    "fit",
    "load_predictor",
    "predict_file",
    "read_table",
    "write_report",
]
