"""The classic representations, typed out from their definitions, for one channel of one series."""

from fractions import Fraction
from statistics import NormalDist, pstdev

import numpy as np
from scipy import stats


def z_normalize(x):
    exact = [Fraction(value) for value in x]
    mean, deviation = sum(exact) / len(x), pstdev(exact)
    return np.array([float(value - mean) / deviation if deviation else 0.0 for value in exact])


def resample(x, length):
    return np.interp(np.linspace(0, len(x) - 1, length), np.arange(len(x)), x)


def paa(x, n_segments, remainder="share"):
    if remainder == "drop":
        width = len(x) // n_segments
        return np.array([np.mean(x[i * width : (i + 1) * width]) for i in range(n_segments)])
    return np.repeat(x, n_segments).reshape(n_segments, len(x)).mean(axis=1)


def gaussian_breakpoints(alphabet_size):
    return [NormalDist().inv_cdf(i / alphabet_size) for i in range(1, alphabet_size)]


def sax(x, word_length, breakpoints, remainder="share"):
    means = paa(z_normalize(x), word_length, remainder)
    return np.array([sum(point <= mean for point in breakpoints) for mean in means])


def fourier(x, output):
    n = len(x)
    plain = np.array([sum(x * np.exp(-2j * np.pi * k * np.arange(n) / n)) for k in range(n)])
    if output == "complex":
        return plain
    if output == "magnitude":
        return np.abs(plain[: n // 2 + 1])
    packed = [plain[0].real]
    for k in range(1, n // 2 + 1):
        packed += (
            [plain[k].real] if 2 * k == n else [2**0.5 * plain[k].real, 2**0.5 * plain[k].imag]
        )
    return np.array(packed) / n**0.5


def haar(x, norm):
    sums, differences = list(x), []
    while len(sums) & (len(sums) - 1):
        sums.append(0.0)
    divisor = 2 if norm == "average" else 2**0.5
    while len(sums) > 1:
        pairs = list(zip(sums[::2], sums[1::2], strict=True))
        differences = [(a - b) / divisor for a, b in pairs] + differences
        sums = [(a + b) / divisor for a, b in pairs]
    return np.array(sums + differences)


def statistics(x):
    n, z, steps = len(x), stats.zscore(x), np.diff(x)
    frequencies, power = np.fft.rfftfreq(n), np.abs(np.fft.rfft(z)) ** 2
    centroid = np.average(frequencies, weights=power)
    found = {
        "length": n,
        "mean": x.mean(),
        "deviation": x.std(),
        "rms": np.sqrt(np.mean(x**2)),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "crest_factor": np.abs(z).max(),
        "slope": stats.linregress(np.arange(n), x).slope,
        "minimum": x.min(),
        "median": np.median(x),
        "maximum": x.max(),
        "range": np.ptp(x),
        "interquartile_range": stats.iqr(x),
        "first": x[0],
        "last": x[-1],
        "time_of_minimum": x.argmin() / (n - 1),
        "time_of_maximum": x.argmax() / (n - 1),
        "mean_change": np.abs(steps).mean(),
        "largest_change": np.abs(steps).max(),
        "share_above_mean": np.mean(z > 0),
        "crossing_rate": np.sum(z[1:] * z[:-1] < 0) / n,
        "turning_rate": np.sum(steps[1:] * steps[:-1] < 0) / n,
        "peak_frequency": frequencies[power.argmax()],
        "mean_frequency": centroid,
        "frequency_spread": np.sqrt(np.average((frequencies - centroid) ** 2, weights=power)),
        "spectral_entropy": stats.entropy(power) / np.log(len(power) + 1),
    }
    for percent in (5, 25, 75, 95):
        found[f"percentile_{percent}"] = np.percentile(x, percent)
    for lag in (1, 2, 4, 8, 16):
        found[f"autocorrelation_{lag}"] = sum(z[t] * z[t + lag] for t in range(n - lag)) / n
    for number in range(1, 7):
        inside = (frequencies <= 0.5**number) & (frequencies > 0.5 ** (number + 1) * (number < 6))
        found[f"share_in_octave_{number}"] = power[inside].sum() / power.sum()
    return found
