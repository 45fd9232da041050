"""A model at work: the time for a window of 3 x 128, the memory of a stream, and ONNX (Linux).

taskset -c 0 python -m benchmarks.live
"""

import re
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime

import warpfold as wf
from benchmarks.cases import data_folder
from warpfold.data import generate, load_split

CHANNELS, LENGTH, RATE = 3, 128, 50
EXPORTED = ["minirocket", "minirocket:n_kernels=840", "multirocket", "hydra", "quant", "features"]
EXPORTED += ["boosting", "pls", "logistic"]


def milliseconds(job, arguments):
    """The median of a hundred calls; of ten such runs, the least disturbed."""
    times = []
    for argument in arguments:
        began = time.perf_counter()
        job(argument)
        times.append(time.perf_counter() - began)
    return 1000 * np.median(np.reshape(times, (10, -1)), axis=1).min()


def megabytes():
    return int(re.search(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def exports(folder):
    """Beside ONNX Runtime, on up to 1,000 test series. It needs WARPFOLD_DATA."""
    for name in ("uea/Epilepsy", "ucr/ECG5000", "ucr/ElectricDevices", "ucr/Strawberry"):
        train, test = load_split(data_folder() / name)
        train, test = (
            side.take(np.arange(0, len(side), -(-len(side) // 1000))) for side in (train, test)
        )
        for spec in EXPORTED:
            wf.export_onnx(predictor := wf.fit(spec, train), path := Path(folder) / "model.onnx")
            run, X = onnxruntime.InferenceSession(path).run, np.float32(test.series.block())
            scores, said = map(
                np.concatenate, zip(*(run(None, {"series": x[None]}) for x in X), strict=True)
            )
            print(
                f"{name}, {spec}: {np.mean(said == predictor.predict(test)):.1%} agree, "
                f"scores within {np.abs(scores - predictor.predict_proba(test)).mean():.0e}, "
                f"{np.mean(said == test.y):.1%} right, {path.stat().st_size / 1000:.0f} kB",
                flush=True,
            )


def streams():
    data = generate(1300, LENGTH, n_classes=4, n_channels=CHANNELS)
    train, windows = wf.Dataset(data.X[:300], data.y[:300], rate=RATE), data.X[300:]
    for spec in ("minirocket", "quant", "features"):
        predictor = wf.fit(spec, train)
        alone = milliseconds(predictor.predict, windows[:, None])
        pushed = milliseconds(predictor.stream().push, windows)
        print(f"{spec}: predict {alone:.2f} ms, push {pushed:.2f} ms", flush=True)
    stream, samples, sizes = predictor.stream(), np.hstack(windows[:8])[:, :1000], []
    for count in range(1, 10_001):
        stream.push(samples)
        sizes += [megabytes()] * (count in (100, 10_000))
    print("After 100,000 samples: {:.1f} MB. After 10,000,000: {:.1f} MB".format(*sizes))


if __name__ == "__main__":
    streams()
    with tempfile.TemporaryDirectory() as folder:
        exports(folder)
