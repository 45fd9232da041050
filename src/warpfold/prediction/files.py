"""Model files: an uncompressed ZIP archive of `model.json` and the arrays that it names."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from warpfold import version
from warpfold.data import DataError
from warpfold.data.user_paths import user_path
from warpfold.docstrings import fill_docstring
from warpfold.io.formats.files import check_exists
from warpfold.io.outputs import MANIFEST, MODEL, SEAL, checksums
from warpfold.io.writing import write_outputs
from warpfold.kernels.devices import check_device
from warpfold.models.neighbors.knn import move_to
from warpfold.models.smoothing import Smoother
from warpfold.models.stages import head_of, run_stages
from warpfold.prediction.conformal import Conformal
from warpfold.prediction.encoding import decode, encode
from warpfold.prediction.episodes import Detector
from warpfold.prediction.familiarity import Familiarity
from warpfold.prediction.migrations import migrate, migrated_reading
from warpfold.prediction.predictor import Predictor, implied_reading
from warpfold.splits.routing import pipeline_steps

FORMAT = "warpfold model"
VERSION = 4
_PARTS: dict[str, type] = {"familiarity": Familiarity, "conformal": Conformal}
_PARTS |= {"smoother": Smoother, "detector": Detector}


def save_model(model: Any, path: str | Path) -> None:
    """Write a fitted model to a file that holds no code, and that later releases will open.

    Parameters
    ----------
    model : Predictor, estimator or Pipeline
        What `fit` returned, a fitted estimator of warpfold's, or a pipeline of them.
    path : str or path
        By custom it ends in .wf. An earlier model file is replaced, and any other is refused.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> wf.save_model(wf.fit("euclidean", generate()), "model.wf")
    >>> wf.load_model("model.wf").classes_.tolist()
    ['plateau', 'rise']
    """
    estimator, training = model, None
    if isinstance(model, Predictor):
        estimator = model.estimator
        training = {"reading": model.reading, "ids": model.ids, "targets": model.targets}
        training |= {name: asdict(part) for name in _PARTS if (part := getattr(model, name))}
    buffers: list[np.ndarray] = []
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"warpfold {version.VERSION}",
        "model": encode(estimator, buffers),
        "training": encode(training, buffers),
    }
    _check_fitted(estimator)

    def write(draft: Path) -> None:
        # A bare ZipInfo carries no clock time, so equal models give equal files.
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest))
            for index, array in enumerate(buffers):
                part = zipfile.ZipInfo(f"arrays/{index}")
                archive.writestr(part, array.ravel().view(np.uint8).data)
            archive.writestr(zipfile.ZipInfo(SEAL), checksums(archive))

    write_outputs(MODEL, {user_path(path): write}, force=True)


@fill_docstring()
def load_model(path: str | Path, device: str = "cpu") -> Any:
    """Open a model file. No code in it is run, and a damaged one is refused.

    Parameters
    ----------
    path : str or path
        What `save_model` or `warpfold fit` wrote, in this release or an earlier one.
    <device>

    Returns
    -------
    Predictor, estimator or Pipeline
        What was saved, ready to predict.

    Examples
    --------
    >>> import warpfold as wf
    >>> from warpfold.data import generate
    >>> wf.save_model(wf.fit("euclidean", generate(noise=0.1)), "model.wf")
    >>> wf.load_model("model.wf").predict(generate(2, noise=0.1, seed=1)).tolist()
    ['plateau', 'rise']
    """
    check_device(device)
    model = _open(user_path(path))
    move_to(device, head_of(model.estimator if isinstance(model, Predictor) else model))
    return model


def _open(path: Path) -> Any:
    check_exists(path)
    other = f"{path} is not a warpfold model file; `warpfold fit` and wf.save_model write those"
    if path.is_dir():
        raise DataError(other)
    with path.open("rb") as file:
        if file.read(4) != b"PK\3\4":
            raise DataError(other)
        try:
            return _load(file)
        except _Newer as error:
            raise DataError(f"{path} {error}") from None
        except Exception as error:  # Damage can surface in any layer, as any kind of error.
            reason = (
                str(error) if isinstance(error, ValueError | zipfile.BadZipFile) else repr(error)
            )
            raise DataError(
                f"{path} is damaged, or not a warpfold model file ({reason[:200]}); "
                "copy it again, or fit the model anew"
            ) from error


def _check_fitted(model: Any) -> None:
    for step in pipeline_steps(model) or [None]:
        if not isinstance(step, BaseEstimator):
            raise ValueError(f"a model file holds a fitted estimator, not {type(step).__name__}")
        check_is_fitted(step)


def _rehearse(predictor: Predictor) -> None:
    """Use the model once, so that state of the wrong kind fails now, as damage.

    What kernels rely on has been checked by then, in each estimator's `_restore`.
    """
    predictor.choices()
    model = predictor.estimator
    X = np.zeros((1, implied_reading(model)["n_channels"], 16))
    if predictor.familiarity and len(predictor.familiarity.mean) != X.shape[1]:
        raise ValueError("the summary of the training series does not fit the channels")
    try:
        with np.errstate(all="ignore"):
            if hasattr(model, "predict"):
                run_stages(predictor.stages, X)
            else:
                model.transform(X)
    except NotFittedError:
        raise
    except ValueError:  # It may refuse this length.
        pass


class _Newer(Exception):
    pass


def _load(file: IO[bytes]) -> Any:
    archive = zipfile.ZipFile(file)
    unread = {member.filename: member for member in archive.infolist()}
    size = file.seek(0, 2)

    def read(name: str) -> bytes:
        # Each part is stored plainly and read once, so memory is bounded by the file's size.
        nonlocal size
        if name not in unread:
            raise ValueError(f"it has no {name}")
        member = unread.pop(name)
        size -= member.compress_size
        if member.compress_type != zipfile.ZIP_STORED or size < 0:
            raise ValueError(f"{name} is compressed")
        return archive.read(member)

    manifest = json.loads(read(MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']!r}")
    if manifest["version"] > VERSION:
        raise _Newer(
            f"has format version {manifest['version']}, from a newer release; this one reads "
            f"up to version {VERSION}, so upgrade warpfold"
        )
    if SEAL in unread and read(SEAL) != checksums(archive):  # Earlier releases wrote none.
        raise ValueError("it was changed after it was saved")
    migrate(manifest)
    model, training = decode(
        [manifest["model"], manifest["training"]], lambda index: read(f"arrays/{index}")
    )
    if training and training["reading"]:
        training["reading"] = migrated_reading(training["reading"], manifest["version"])
    _check_fitted(model)
    known = {} if training is None else training
    parts = {name: kind(**known[name]) for name, kind in _PARTS.items() if name in known}
    predictor = Predictor(model, **known | parts)
    _rehearse(predictor)
    return model if training is None else predictor
