"""A catalogue model as one estimator: preparation, tuning and the model itself."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.pipeline import Pipeline, make_pipeline

from warpfold import stats
from warpfold.data import Series, as_series
from warpfold.models.base import check_labels, check_values
from warpfold.models.catalogue.entries import Kind, Options
from warpfold.models.catalogue.specs import Spec, parse_spec
from warpfold.models.catalogue.tuning import Tuner
from warpfold.models.neighbors.knn import check_neighbors
from warpfold.models.out_of_fold import predict_with_proba, unchain
from warpfold.representations import ChannelScaler, Resample, ZNormalize
from warpfold.representations.base import Representation
from warpfold.representations.features import draw_seed
from warpfold.representations.state import check_inner
from warpfold.representations.validation import check_series
from warpfold.splits import fit_with_groups


class CatalogueModel(BaseEstimator):
    """The model that a spec such as `"dtw:k=1/3/5"` names, for any lengths and channels.

    Series are resampled if the model needs one length. `normalize` z-normalises each series
    and channel; otherwise several channels are standardised by their training statistics,
    unless `scale_channels` is false. Options with several values are tuned for `metric`.

    After `fit`, `steps_` holds the preparation, `estimator_` the model, `best_params_` what was
    chosen, and `tuning_` the validation score of each value that was tried.
    """

    _kind: ClassVar[Kind]
    _task: ClassVar[str]

    def __init__(
        self,
        spec: str = "dtw",
        *,
        normalize: bool = False,
        scale_channels: bool = True,
        metric: str | None = None,
        positive: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.spec = spec
        self.normalize = normalize
        self.scale_channels = scale_channels
        self.metric = metric
        self.positive = positive
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        spec = parse_spec(self.spec)
        spec.check_task(self._task)
        series = check_series(self, X, reset=True)
        y = self._check_targets(y, len(series))
        check_neighbors(max(spec.options.get("k", [1])), len(series))
        self.steps_ = self._preparation(spec, series)
        for step in self.steps_:
            series = step.fit(series).transform_series(series)
        metric, seed = stats.find_metric(self.metric, self._task), draw_seed(self.random_state)
        tuner = Tuner(self._build, series, y, groups, metric, self.positive, seed, self.n_jobs)
        choice = tuner.choose(spec)
        self.estimator_ = fit_with_groups(self._build(choice.options), series, y, groups)
        self.best_params_, self.tuning_ = choice.chosen, choice.curves
        return self

    def predict(self, X: Any) -> np.ndarray:
        series = self.prepare(X)
        return self.estimator_.predict(series)

    def prepare(self, X: Any) -> Series:
        """The series as `estimator_` gets them."""
        series = check_series(self, X, reset=False)
        for step in self.steps_:
            series = step.transform_series(series)
        return series

    def notes(self, X: Any) -> list[str]:
        """Sentences on what is done to these series that the user did not ask for."""
        notes = []
        lengths = [step.length_ for step in self.steps_ if isinstance(step, Resample)]
        lengths.append(getattr(self.estimator_, "resampled_to_", 0))
        if any((as_series(X).lengths != length).any() for length in lengths if length):
            # The length is not named: it differs between folds, which would each add a note.
            notes.append("Series were resampled to the median training length.")
        if any(isinstance(step, ChannelScaler) for step in self.steps_):
            notes.append("Channels were standardised by their training mean and deviation.")
        return notes

    def as_pipeline(self, X: Any) -> Pipeline | None:
        """The unfitted pipeline that this model is on X, or None if it tunes itself."""
        spec = parse_spec(self.spec)
        options, *others = spec.candidates()
        if others or spec.learns_band:
            return None
        return make_pipeline(*self._preparation(spec, as_series(X)), self._build(options))

    def _restore(self) -> None:
        if not all(isinstance(step, Representation) for step in self.steps_):
            raise ValueError("a step of the preparation is missing")
        check_inner(self, self.estimator_)

    def _check_targets(self, y: Any, n_series: int) -> np.ndarray:
        raise NotImplementedError

    def _preparation(self, spec: Spec, series: Series) -> list[Representation]:
        steps: list[Representation] = [Resample()] if spec.entry.one_length else []
        if self.normalize:
            steps.append(ZNormalize())
        elif self.scale_channels and spec.entry.feels_units and series.n_channels > 1:
            steps.append(ChannelScaler())
        return steps

    def _build(self, options: Options) -> Any:
        model = parse_spec(self.spec).entry.build(self._kind, **options)
        last = unchain(model)[-1]
        for name in {"random_state", "n_jobs"} & last.get_params(deep=False).keys():
            last.set_params(**{name: getattr(self, name)})
        return model


class CatalogueClassifier(ClassifierMixin, CatalogueModel):
    __doc__ = CatalogueModel.__doc__
    _kind = "Classifier"
    _task = "classification"

    classes_: np.ndarray

    def _check_targets(self, y: Any, n_series: int) -> np.ndarray:
        labels = check_labels(self, y, n_series)
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> np.ndarray:
        series = self.prepare(X)
        return self.estimator_.predict_proba(series)

    def predict_with_proba(self, X: Any) -> tuple[np.ndarray, Any]:
        """`predict` and `predict_proba`, for the cost of one."""
        series = self.prepare(X)
        return predict_with_proba(self.estimator_, series)


class CatalogueRegressor(RegressorMixin, CatalogueModel):
    __doc__ = CatalogueModel.__doc__
    _kind = "Regressor"
    _task = "regression"

    def _check_targets(self, y: Any, n_series: int) -> np.ndarray:
        return check_values(self, y, n_series)
