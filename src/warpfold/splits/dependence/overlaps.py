"""Series that are overlapping windows of a recording: one begins with the end of another."""

from dataclasses import dataclass

import numpy as np

from warpfold.data import Series

# A few such series are a curiosity. Windows overlap throughout.
LEAST_SHARE, FEWEST = 0.1, 4
_MARGIN_BITS = 10
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POOL, _TABLE_BITS = 20_000, 22


@dataclass(frozen=True, eq=False)
class Chains:
    """Per series: the recording that it was cut from, and its first sample's place there."""

    recordings: np.ndarray
    starts: np.ndarray


def find_chains(series: Series) -> Chains | None:
    """The recordings that the series add up to, in whatever order they come."""
    if len(series) < 2 * FEWEST or series.lengths.max() < 4:
        return None
    values, pool = _liveliest_channel(series)
    needed = np.log2(len(series)) + np.log2(len(values)) + _MARGIN_BITS
    typical = np.median(series.lengths)
    size = int(
        np.clip(np.ceil(needed / max(_surprise(pool, pool).mean(), 0.1)), 3, typical // 2 + 2)
    )
    later, position = _beginnings_found(values, series.offsets, size)
    earlier = np.searchsorted(series.offsets, position, side="right") - 1
    shift = position - series.offsets[earlier]
    inside = (shift > 0) & (earlier != later) & (shift + size <= series.lengths[earlier])
    # Only the nearest predecessor of each is needed.
    order = np.flatnonzero(inside)[np.argsort(shift[inside], kind="stable")]
    order = order[np.unique(later[order], return_index=True)[1]]
    parent, lead = np.arange(len(series)), np.zeros(len(series), dtype=np.int64)
    enough = max(LEAST_SHARE * len(series), FEWEST)
    for link in order if len(order) >= enough else ():
        a, b = series[earlier[link]][:, shift[link] :], series[later[link]]
        shared = min(a.shape[1], b.shape[1])
        run = values[position[link] :][: min(shared, 200)]
        is_unlikely = _surprise(np.unique(run), pool).sum() >= min(needed, 10 * size)
        if is_unlikely and np.array_equal(a[:, :shared], b[:, :shared]):
            parent[later[link]], lead[later[link]] = earlier[link], shift[link]
    return _followed(parent, lead) if np.count_nonzero(lead) >= enough else None


def _liveliest_channel(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """The values of the channel that takes the most different ones, and a sorted sample of them."""
    values = series.values
    if series.n_channels > 1:
        some = series.even_sample(16)
        channel = np.argmax([len(np.unique(own)) for own in np.hstack([x[:, :500] for x in some])])
        whole = series.block()[:, channel] if series.equal_length else [x[channel] for x in series]
        values = np.concatenate(whole) if isinstance(whole, list) else whole.ravel()
    sample = np.random.default_rng(0).integers(len(values), size=_POOL)
    return values, np.sort(values[sample] if len(values) > _POOL else values)


def _surprise(values: np.ndarray, pool: np.ndarray) -> np.ndarray:
    counts = np.searchsorted(pool, values, "right") - np.searchsorted(pool, values, "left")
    return np.log2(len(pool) / np.maximum(counts, 1))


def _beginnings_found(
    values: np.ndarray, offsets: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a series and a position in `values` that probably repeats its first `size`."""
    bits = (values + 0.0).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
    bits ^= bits >> np.uint64(32)
    prints, covered = bits * _MULTIPLIER, 1
    while covered < size:  # Each step doubles the run that a print covers.
        step = min(covered, size - covered)
        prints = (prints[:-step] ^ (prints[:-step] >> np.uint64(29))) * _MULTIPLIER + prints[step:]
        covered += step
    owners = np.flatnonzero(np.diff(offsets) >= size)
    heads, first = np.unique(prints[offsets[owners]], return_index=True)
    drop = np.uint64(64 - _TABLE_BITS)
    table = np.zeros(2**_TABLE_BITS, bool)
    table[heads >> drop] = True
    positions = np.flatnonzero(table[(prints >> drop).view(np.int64)])
    match = np.searchsorted(heads, prints[positions]).clip(max=len(heads) - 1)
    exact = heads[match] == prints[positions]
    return owners[first[match[exact]]], positions[exact]


def _followed(parent: np.ndarray, lead: np.ndarray) -> Chains:
    """Follows each series back to the first of its recording. A loop has no first, and no order."""
    root, lowest = parent, np.minimum(parent, np.arange(len(parent)))
    for _ in range(len(parent).bit_length()):
        root, lead, lowest = root[root], lead + lead[root], np.minimum(lowest, lowest[root])
    loops = parent[root] != root
    recordings = np.unique(lowest[root], return_inverse=True)[1]
    return Chains(recordings, np.where(loops, np.arange(len(parent)), lead))
