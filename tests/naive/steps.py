"""Preparation steps that SciPy lacks, typed out from their definitions, for one channel."""

import numpy as np


def asls(x, smoothness, asymmetry):
    differences, weights = np.diff(np.eye(len(x)), 2, axis=0), np.ones(len(x))
    for _ in range(10):
        system = np.diag(weights) + smoothness * differences.T @ differences
        background = np.linalg.solve(system, weights * x)
        weights = np.where(x > background, asymmetry, 1 - asymmetry)
    return x - background


def centred_frames(x, frame, hop):
    padded = np.pad(x, frame // 2)
    return np.array([padded[at : at + frame] for at in range(0, len(padded) - frame + 1, hop)])


def trim(x, decibels, frame, hop):
    levels = 10 * np.log10((centred_frames(x, frame, hop) ** 2).mean(axis=1))
    loud = np.flatnonzero(levels > levels.max() - decibels)
    return x[loud[0] * hop : (loud[-1] + 1) * hop]


def log_mel(x, rate, n_mels, frame, hop):
    def hertz(mel):
        return 200 * mel / 3 if mel < 15 else 1000 * 6.4 ** ((mel - 15) / 27)

    top = 15 + 27 * np.log(rate / 2000) / np.log(6.4)
    corners = [hertz(mel) for mel in np.linspace(0, top, n_mels + 2)]
    window = np.sin(np.pi * np.arange(frame) / frame) ** 2
    power = np.abs(np.fft.rfft(centred_frames(x, frame, hop) * window)) ** 2
    f, bands = np.arange(frame // 2 + 1) * rate / frame, []
    for low, peak, high in zip(corners, corners[1:], corners[2:], strict=False):
        triangle = np.minimum((f - low) / (peak - low), (high - f) / (high - peak)).clip(0)
        bands.append(power @ triangle * 2 / (high - low))
    levels = 10 * np.log10(np.maximum(bands, 1e-10))
    return np.maximum(levels, levels.max() - 80)
