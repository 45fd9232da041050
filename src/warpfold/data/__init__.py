"""The validated series container, data sets, readers and generated data."""

from warpfold.data.dataset import Dataset
from warpfold.data.duplicates import copies
from warpfold.data.errors import DataError
from warpfold.data.formats.train_test import dataset_name, find_datasets, partner
from warpfold.data.generated import generate
from warpfold.data.labels import as_labels
from warpfold.data.load import load, load_split
from warpfold.data.overview import overview
from warpfold.data.series import Series, as_series
from warpfold.data.writing import csv_text, whole_file, write_csv, write_text

__all__ = ["DataError", "Dataset", "generate", "load", "load_split"]
