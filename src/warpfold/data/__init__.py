"""The validated series container, data sets, readers and generated data."""

from warpfold.data.dataset import Dataset
from warpfold.data.duplicates import copies
from warpfold.data.errors import DataError
from warpfold.data.formats.frames import read_numbers, read_table
from warpfold.data.formats.train_test import dataset_name, find_datasets, partner
from warpfold.data.generated import generate
from warpfold.data.infer.names import find_column
from warpfold.data.labels import as_labels
from warpfold.data.load import load, load_split
from warpfold.data.overview import overview
from warpfold.data.series import Series, as_series
from warpfold.data.writing import check_free, csv_text, whole_file, write_csv, write_text

__all__ = [
    "DataError",
    "Dataset",
    "Series",
    "as_labels",
    "as_series",
    "check_free",
    "copies",
    "csv_text",
    "dataset_name",
    "find_column",
    "find_datasets",
    "generate",
    "load",
    "load_split",
    "overview",
    "partner",
    "read_numbers",
    "read_table",
    "whole_file",
    "write_csv",
    "write_text",
]
