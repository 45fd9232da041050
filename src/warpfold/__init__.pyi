from . import plot, stats
from .data import Dataset, load
from .distances import ADTW, DDTW, DTW, ERP, LCSS, MSM, TWE, WDTW, Euclidean, MinDist, pairwise
from .evaluation.curves import learning_curve, validation_curve
from .models.baseline import MajorityClassifier, MeanRegressor
from .models.catalogue.estimator import CatalogueClassifier, CatalogueRegressor
from .models.features.ensemble import EnsembleClassifier
from .models.features.quant import QuantClassifier, QuantRegressor
from .models.features.rocket import (
    HydraClassifier,
    HydraRegressor,
    MiniRocketClassifier,
    MiniRocketRegressor,
    MultiRocketClassifier,
    MultiRocketRegressor,
)
from .models.files import load_model, save_model
from .models.neighbors.dtw_cv import DTWClassifierCV
from .models.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor
from .models.predictor import Predictor, fit
from .models.threshold import ThresholdClassifier
from .representations import (
    PAA,
    SAX,
    ChannelScaler,
    Fourier,
    Haar,
    Hydra,
    MiniRocket,
    MultiRocket,
    Quant,
    Resample,
    ZNormalize,
)
from .study.agree import agree
from .study.benchmark import benchmark
from .study.compare import compare
from .study.loading import load_result
from .study.score import score

__version__: str

__all__ = [
    "ADTW",
    "DDTW",
    "DTW",
    "ERP",
    "LCSS",
    "MSM",
    "PAA",
    "SAX",
    "TWE",
    "WDTW",
    "CatalogueClassifier",
    "CatalogueRegressor",
    "ChannelScaler",
    "DTWClassifierCV",
    "Dataset",
    "EnsembleClassifier",
    "Euclidean",
    "Fourier",
    "Haar",
    "Hydra",
    "HydraClassifier",
    "HydraRegressor",
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "MajorityClassifier",
    "MeanRegressor",
    "MinDist",
    "MiniRocket",
    "MiniRocketClassifier",
    "MiniRocketRegressor",
    "MultiRocket",
    "MultiRocketClassifier",
    "MultiRocketRegressor",
    "Predictor",
    "Quant",
    "QuantClassifier",
    "QuantRegressor",
    "Resample",
    "ThresholdClassifier",
    "ZNormalize",
    "agree",
    "benchmark",
    "compare",
    "fit",
    "learning_curve",
    "load",
    "load_model",
    "load_result",
    "pairwise",
    "plot",
    "save_model",
    "score",
    "stats",
    "validation_curve",
]
