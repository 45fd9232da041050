"""Partial least squares (Wold et al. 2001), on intervals of the axis (Nørgaard et al. 2000)."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.cross_decomposition import PLSRegression

from warpfold.data import Series
from warpfold.kernels import threads
from warpfold.models.base import MostProbable
from warpfold.models.calibration import inverse_temperature, one_hot
from warpfold.models.linear.base import Folds, SampleWeigher, centred
from warpfold.models.linear.pls_search import FEW_SERIES, held_out_residuals, stretches_of
from warpfold.models.training import TrainingSet
from warpfold.tracing import softmax
from warpfold.transforms.validation import check_count, check_number

_USUAL_COMPONENTS = 20
_STRETCHES_KEPT = 5


class _PLS(SampleWeigher):
    """Partial least squares that chooses its components, and where on the axis to look.

    Parameters
    ----------
    n_segments : int
        Equal parts of the axis, up to 30. With 1 the whole axis is used, as in plain PLS.
    scale : bool
        Whether to give each sample unit variance, as suits features in different units.
    random_state : int
        Draws the folds.

    Attributes
    ----------
    stretches_ : list
        Each run's first sample and the one after its last, best first.
    n_components_ : list of int
        The components of each run.
    """

    def __init__(
        self,
        n_components: int | None = None,
        n_segments: int = 10,
        scale: bool = False,
        *,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.n_segments = n_segments
        self.scale = scale
        self.random_state = random_state

    def choices(self, positions: np.ndarray) -> dict[str, Any]:
        """What was chosen for the best run, given the position of each sample."""
        (start, stop), chosen = self.stretches_[0], {}
        if self.n_components is None:
            chosen["n_components"] = self.n_components_[0]
        if self.n_segments > 1:
            chosen["stretch"] = f"{positions[start]:g} to {positions[stop - 1]:g}"
        return chosen

    def _fit(self, series: Series, targets: np.ndarray, folds: Folds) -> np.ndarray:
        """Return the outputs for the tested series when they are left out."""
        check_count("n_components", self.n_components, high=1000, optional=True)
        check_count("n_segments", self.n_segments, high=30)
        table, centre, gain = centred(self._table(series), scale=self.scale)
        block = table.reshape(len(series), series.n_channels, -1)
        unit = np.ptp(targets) or 1.0
        level = targets.mean(axis=0)
        with threads.one_library_thread():
            residuals = self._choose(block, (targets - level) / unit, folds)
            weights = np.zeros((targets.shape[1], *block.shape[1:]))
            for (start, stop), count in zip(self.stretches_, self.n_components_, strict=True):
                part = block[..., start:stop]
                weights[..., start:stop] += _weights(part, (targets - level) / unit, count)
        self._keep(
            weights.reshape(len(weights), -1) * gain * unit / len(self.stretches_), level, centre
        )
        return (targets - unit * residuals)[folds.tested]

    def _choose(self, block: np.ndarray, targets: np.ndarray, folds: Folds) -> np.ndarray:
        """Set the runs and their components, and return their mean residuals when left out."""
        most = self.n_components or max(_USUAL_COMPONENTS, 2 * targets.shape[1])
        most = min(most, max(len(block) - 1, 1), block[0].size)
        stretches = stretches_of(block.shape[2], self.n_segments if folds.test.any() else 1)

        def best(errors: np.ndarray) -> np.ndarray:
            return (
                np.full(errors.shape[1], most - 1) if self.n_components else errors.argmin(axis=0)
            )

        if len(stretches) > 1:
            rows, few = folds.sample(FEW_SERIES)
            path = held_out_residuals(block[rows], targets[rows], stretches, few, most)
            errors = np.array([np.einsum("smi,smi->s", missed, missed) for missed, _ in path])
            least = errors[best(errors), np.arange(len(stretches))]
            stretches = stretches[np.argsort(least, kind="stable")[:_STRETCHES_KEPT]]
        # One more fold, which trains on all series, tells how many components there are.
        whole = np.ones(len(block), bool)
        folds = Folds(np.vstack([folds.train, whole]), np.vstack([folds.test, ~whole]))
        path = held_out_residuals(block, targets, stretches, folds, most)
        residuals, are_real = map(np.array, zip(*path, strict=True))
        places = best(np.einsum("asmi,asmi->as", residuals, residuals))
        self.stretches_ = stretches.tolist()
        self.n_components_ = np.minimum(places + 1, are_real.sum(axis=0)).tolist()
        return residuals[places, np.arange(len(stretches))].mean(axis=0).T


def _weights(block: np.ndarray, targets: np.ndarray, n_components: int) -> Any:
    """The `(n_targets, n_channels, length)` weights, for centred series and targets."""
    if not n_components:
        return 0
    table = block.reshape(len(block), -1)
    model = PLSRegression(n_components, scale=False, max_iter=10_000).fit(table, targets)
    return model.coef_.reshape(-1, *block.shape[1:])


class PLSRegressor(RegressorMixin, _PLS):
    """Partial least squares, the usual model of spectra, on the best stretches of the axis.

    The axis is cut into segments, and every run of neighbouring segments is scored by five-fold
    cross-validation. The model is the mean of scikit-learn's `PLSRegression` on the five best runs.
    All series must have one length.

    Parameters
    ----------
    n_components : int, optional
        A fixed number of components; fewer where the data has no more. By default each run gets its
        best number, up to 20.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        The linear model that results. `coef_` has the shape `(1, n_channels, length)`.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> spectra = np.random.default_rng(0).normal(size=(60, 50))
    >>> model = wf.PLSRegressor().fit(spectra, spectra[:, 20:25].sum(axis=1))
    >>> model.stretches_[0]
    [20, 25]
    """

    def _learn(self, training: TrainingSet, values: np.ndarray) -> None:
        self._fit(training.series, values[:, None], Folds.of(training, values, self.random_state))

    def predict(self, X: Any) -> np.ndarray:
        """Each series' samples times `coef_`, plus `intercept_`."""
        return self._scores(X)[:, 0]


class PLSClassifier(MostProbable, _PLS):
    """Partial least squares for classes of spectra (PLS-DA), on the best stretches of the axis.

    The axis is cut into segments, and every run of neighbouring segments is scored by five-fold
    cross-validation. The model is the mean of scikit-learn's `PLSRegression` on the five best runs.
    All series must have one length.

    Parameters
    ----------
    n_components : int, optional
        A fixed number of components; fewer where the data has no more. By default each run gets its
        best number, up to 20 or twice the classes, whichever is more.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        The linear model that results. `coef_` has the shape `(n_classes, n_channels, length)`.
    sharpness_ : float
        The factor on the outputs that calibrates them. It changes no prediction.

    Examples
    --------
    >>> import numpy as np
    >>> import warpfold as wf
    >>> spectra, y = np.random.default_rng(0).normal(size=(40, 50)), np.arange(40) % 2
    >>> spectra[y == 1, 20:25] += 4  # class 1 has a peak
    >>> wf.PLSClassifier().fit(spectra[4:], y[4:]).predict(spectra[:4]).tolist()
    [0, 1, 0, 1]
    """

    def _learn(self, training: TrainingSet, labels: np.ndarray) -> None:
        folds = Folds.of(training, labels, self.random_state)
        held_out = self._fit(training.series, one_hot(labels, len(self.classes_)), folds)
        self.sharpness_ = (
            inverse_temperature(held_out, labels[folds.tested]) if len(held_out) else 1.0
        )

    def _restore(self) -> None:
        super()._restore()
        check_number("sharpness_", self.sharpness_, above=0)

    def blind_proba(self, shares: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * shares)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of each class's output times `sharpness_`."""
        return softmax(self._scores(X) * self.sharpness_)
