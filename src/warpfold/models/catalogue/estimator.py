"""A catalogue model as one estimator: preparation, tuning and the model itself."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from warpfold import stats
from warpfold.data import Dataset, Series
from warpfold.features.base import draw_seed
from warpfold.kernels.devices import check_device
from warpfold.models.base import Model
from warpfold.models.catalogue.options import Options
from warpfold.models.catalogue.specs import Spec, parse_spec
from warpfold.models.catalogue.tuning import Chain, Tuner
from warpfold.models.class_weights import (
    Weighing,
    capped,
    check_class_weight,
    class_weights,
)
from warpfold.models.fold_cache import FoldCache
from warpfold.models.neighbors.knn import check_neighbors, move_to
from warpfold.models.stacking import Stacking, check_stack, fit_stack
from warpfold.models.stages import (
    Batch,
    Predictions,
    Stage,
    Step,
    chosen_sentences,
    run_stages,
    stages_of,
)
from warpfold.models.training import TrainingSet
from warpfold.splits.routing import pipeline_steps
from warpfold.splits.units import units_to_leave_out, with_copies
from warpfold.transforms.base import SeriesTransformer
from warpfold.transforms.normalize import ChannelScaler, ZNormalize
from warpfold.transforms.resample import Resample
from warpfold.transforms.sampling import Sampling
from warpfold.transforms.validation import check_inner, expect

MOST_SHARED_CHAINS = 4  # Each keeps a copy of the data.


class Entrance(Stage):
    """Checks the input of a catalogue model, and says how its steps will treat it."""

    def apply(self, batch: Batch) -> None:
        batch.X = self.estimator._accept(batch.X)

    trace = apply

    def choices(self) -> list[str]:
        return chosen_sentences(self.estimator)

    def notes(self, series: Series) -> list[str]:
        model, notes = self.estimator, []
        named = len(parse_spec(model.spec).steps)
        lengths = [step.length_ for step in model.steps_[named:] if isinstance(step, Resample)]
        lengths.append(getattr(model.estimator_, "resampled_to_", 0))
        if (named and any(lengths) and not series.equal_length) or (
            not named and any((series.lengths != length).any() for length in lengths if length)
        ):
            # The length is not named: it differs between folds, which would each add a note.
            notes.append("Series were resampled to the median training length.")
        if any(isinstance(step, ChannelScaler) for step in model.steps_):
            notes.append("Channels were standardised by their training mean and deviation.")
        return notes + [curve["note"] for curve in model.tuning_ if "note" in curve]


class CatalogueModel(Model):
    """The model that a spec names, with its steps, preparation and tuning.

    Parameters
    ----------
    spec : str
        A model with its options, after any steps: "minirocket", "dtw:k=1/3/5" or
        "savgol:deriv=1+pls". Values between slashes are tuned. `warpfold models` lists all names.
    normalize : bool
        Whether to z-normalise each channel of each series, which discards its level and size.
    scale_channels : bool
        Whether to standardise several channels by their training mean and deviation, for the models
        that would feel their units. `normalize` takes its place.
    rate : float, optional
        Samples a second, for steps that count seconds or hertz.
    axis : array, optional
        The position of each sample, such as its wavelength, for steps and for naming stretches.
    pipelines : list of str, optional
        Specs that "ensemble" pools its answer with. `fit` and `compare` give it those that suit the
        data.
    random_state : int
        Fixes the tuning folds, and whatever the model draws at random.

    Attributes
    ----------
    steps_ : list
        The fitted steps, with any resampling and scaling.
    estimator_ : estimator
        The fitted model that follows them.
    best_params_ : dict
        What was chosen in training: tuned options, and such things as DTW's radius.
    tuning_ : list of dict
        For each tuned option, its values and their validation scores.
    stack_ : dict or None
        What joins covariates to the model, where `fit` or `compare` brought any.
    """

    _task: str
    _example = '"dtw:k=1/3"'
    shares_work = True  # Its folds get a common cache.

    def __init__(
        self,
        spec: str = "dtw",
        *,
        normalize: bool = False,
        scale_channels: bool = True,
        metric: str | None = None,
        positive: Any = None,
        class_weight: Any = "auto",
        rate: float | None = None,
        axis: Any = None,
        pipelines: list[str] | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.spec = spec
        self.normalize = normalize
        self.scale_channels = scale_channels
        self.metric = metric
        self.positive = positive
        self.class_weight = class_weight
        self.rate = rate
        self.axis = axis
        self.pipelines = pipelines
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device

    def _learn(self, training: TrainingSet, targets: np.ndarray) -> None:
        spec, classes = parse_spec(self.spec), getattr(self, "classes_", None)
        spec.check_task(self._task)
        check_device(self.device)
        # Folds join copies themselves, and so does whoever shares work. Learning a band does not.
        if spec.learns_band and not (training.cache.all_folds or training.timeline):
            training = replace(training, groups=with_copies(training.series, training.groups))
        check_neighbors(max(spec.options.get("k", [1])), len(training))
        metric, seed = (
            stats.find_metric(self.metric, self._task).on_windows,
            draw_seed(self.random_state),
        )
        self.class_weights_ = weights = self._class_weights(spec, metric, training)
        prepare = partial(self._chain, spec, _usable_cache(spec, training.cache))
        settings = weights, metric, self.positive, seed, self.n_jobs, self.device
        choice = Tuner(prepare, self._build, training, classes, *settings).choose(spec)
        prepared = replace(training, cache=choice.chain.cache, covariates=None, table=None)
        build = partial(self._build, choice.options, choice.chain.sampling.rate)
        self.steps_, self.estimator_ = choice.chain.steps, prepared.fit(build())
        self.best_params_, self.tuning_, self.stack_ = choice.chosen, choice.curves, None
        if hasattr(self.estimator_, "choices"):
            positions = choice.chain.sampling.positions(prepared.series.lengths[0])
            self.best_params_ = self.estimator_.choices(positions) | choice.chosen
        if training.covariates is not None and not spec.entry.is_baseline:
            self.stack_ = fit_stack(build(), prepared, training.covariates, seed)
        if weights is not None and isinstance(self.class_weight, str):
            stack = self.stack_ or {"members": [], "weights": [1.0]}
            models = [self.estimator_, *stack["members"]]
            self.class_weights_ = capped(weights, training.y, models, stack["weights"])

    def _stages(self) -> list[Stage]:
        check_is_fitted(self, "estimator_")
        stages = [Entrance(self), *(Step(step, keeps_series=True) for step in self.steps_)]
        stages += stages_of(self.estimator_)
        if self.stack_:
            stages.append(Stacking(self, self.stack_))
        if self.class_weights_ is not None:
            stages.append(Weighing(self, self.class_weights_))
        return stages

    def is_fixed_neighbors(self, has_covariates: bool) -> bool:
        """Whether it is a k-NN behind steps, with nothing to tune or learn."""
        spec = parse_spec(self.spec)
        is_more = has_covariates or self.class_weight not in ("auto", None)
        return spec.entry.has_neighbors and not (is_more or spec.tuned or spec.learns_band)

    def as_neighbors(self, data: TrainingSet) -> list[Any]:
        """The unfitted steps and k-NN that it is on this data, if it is no more; else itself."""
        if not self.is_fixed_neighbors(data.covariates is not None):
            return [self]
        # A few series show which steps there are.
        spec, few = parse_spec(self.spec), FoldCache.alone(data.series.even_sample(2))
        chain = self._chain(spec, few, spec.step_candidates()[0])
        return [*map(clone, chain.steps), *pipeline_steps(self._build(spec.candidates()[0]))]

    def _restore(self) -> None:
        if not all(isinstance(step, SeriesTransformer) for step in self.steps_):
            raise ValueError("a step of the preparation is missing")
        check_inner(self, self.estimator_)
        if self.class_weights_ is not None:
            expect(self.class_weights_, np.float64, self.estimator_.classes_.shape, low=0)
        if self.stack_ is not None:
            check_stack(self.stack_)

    def _class_weights(self, spec: Spec, metric: stats.Metric, training: TrainingSet) -> Any:
        return None

    def _chain(self, spec: Spec, cache: FoldCache, options: Options) -> Chain:
        chain = Chain(cache, Sampling(self.rate, self.axis))
        chain.add_named(spec.steps_with(options))
        for step in self._preparation(spec, chain.cache.pool):
            chain.add(step)
        return chain

    def _preparation(self, spec: Spec, series: Series) -> list[SeriesTransformer]:
        """What follows the steps that the spec names."""
        steps: list[SeriesTransformer] = [Resample()] if spec.entry.one_length else []
        if self.normalize:
            steps.append(ZNormalize())
        elif self.scale_channels and spec.entry.feels_units and series.n_channels > 1:
            steps.append(ChannelScaler())
        return steps

    def _further(self) -> dict[str, Any]:
        shared = {"rate": self.rate, "axis": self.axis, "scale_channels": self.scale_channels}
        return {
            spec: parse_spec(spec).build(
                self._task, self.random_state, self.n_jobs, class_weight=None, **shared
            )
            for spec in self.pipelines or ()
        }

    def _build(self, options: Options, rate: float | None = None) -> Any:
        """`rate` is that of the series as the steps leave them."""
        model = parse_spec(self.spec).entry.build(self._task, options)
        last = pipeline_steps(model)[-1]
        settings = {"random_state": self.random_state, "n_jobs": self.n_jobs, "rate": rate}
        settings["further"] = self._further() or None
        for name in settings.keys() & last.get_params(deep=False).keys():
            last.set_params(**{name: settings[name]})
        move_to(self.device, last)
        return model


class CatalogueClassifier(ClassifierMixin, CatalogueModel):
    """Any classifier of the catalogue, named by its spec, as one scikit-learn estimator.

    It is what `compare` and `fit` train. Series may have any lengths and channels, and are
    resampled if the model needs one length. Tuning is by five-fold cross-validation within the
    training series.

    Parameters
    ----------
    metric : str, optional
        What to tune for, such as "accuracy" or "auc"; by default balanced accuracy.
    positive : label, optional
        The positive class, for metrics that have one. Of two, it is by default true, yes, positive,
        or 1 beside 0 or -1, and else the rarer.
    class_weight : "auto", "balanced", dict or None
        Weights on the classes' probabilities when a prediction is picked. "balanced" favours rare
        classes. "auto" does so as far as the groups allow, unless the metric, like accuracy, does
        not reward that, or the model is a vote of neighbours or the baseline.

    Attributes
    ----------
    class_weights_ : ndarray or None
        Each class's weight, if there are any.
    """

    _task = "classification"

    def predict(self, X: Any) -> np.ndarray:
        """The class of each series: the likeliest, after any `class_weights_`."""
        return run_stages(self._stages(), X, wants_scores=False)[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each series' probabilities, with a column for each of `classes_`."""
        return self.predict_with_proba(X)[1]

    def predict_with_proba(self, X: Any) -> Predictions:
        """`predict` and `predict_proba`, for the cost of one."""
        return run_stages(self._stages(), X)

    def _class_weights(self, spec: Spec, metric: stats.Metric, training: TrainingSet) -> Any:
        check_class_weight(self.class_weight)
        power = 1.0
        if self.class_weight == "auto":
            power = metric.class_weight_power * spec.entry.weighs_classes
        if self.class_weight is None or not power:
            return None
        units = units_to_leave_out(training.groups, len(training))
        weights = class_weights(self.class_weight, training.y, units)
        return None if weights is None else weights**power


class CatalogueRegressor(RegressorMixin, CatalogueModel):
    """Any regressor of the catalogue, named by its spec, as one scikit-learn estimator.

    It is what `compare` and `fit` train. Series may have any lengths and channels, and are
    resampled if the model needs one length. Tuning is by five-fold cross-validation within the
    training series.

    Parameters
    ----------
    metric : str, optional
        What to tune for, such as "mae"; by default "rmse".
    positive : None
        It is for classes, and has no effect here.
    class_weight : None
        Likewise.
    """

    _task = "regression"

    def predict(self, X: Any) -> np.ndarray:
        """The predicted target of each series."""
        return run_stages(self._stages(), X)[0]


def _usable_cache(spec: Spec, cache: FoldCache) -> FoldCache:
    """What this model can share with other folds."""
    if not cache.all_folds or len(spec.step_candidates()) > MOST_SHARED_CHAINS:
        return FoldCache.alone(cache.series)
    return cache if spec.uses_common_rows else replace(cache, common_rows=cache.rows, siblings=None)


def sampling_of(data: Dataset) -> dict[str, Any]:
    """The `rate` and `axis` of a data set, without an axis that the rate implies."""
    is_implied = data.rate and data.axis is not None and data.axis[0] == 0
    return {"rate": data.rate, "axis": None if is_implied else data.axis}
