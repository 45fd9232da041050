import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import warpfold as wf
from warpfold import plot
from warpfold.plot.small_multiples import outline


def texts(ax):
    return [text.get_text() for text in ax.texts]


def pieces(line):
    """The separate stretches of a line that NaN breaks."""
    points = line.get_xydata()
    parts = np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    return [part[1:] for part in parts if len(part) > 1]


def test_each_class_shows_its_count_and_mean_on_one_scale(ax):
    X = [[0, 0, 0], [0, 4, 0], [8, 8, 8]]
    assert plot.series_by_class(X, ["a", "a", "b"], ax=ax) is ax
    assert texts(ax) == ["a (n=2)", "b (n=1)", "Each plot spans 3 samples, and values from 0 to 8"]
    a, b = (piece[:, 1] % 1 for piece in pieces(ax.lines[-1]))
    assert (a[0] - a) / (a[0] - b[0]) == pytest.approx([0, 2 / 8, 0])


def test_chosen_classes_keep_the_scale_of_all(ax):
    plot.series_by_class([[0, 1], [5, 9]], [1, 2], classes=[1], ax=ax)
    assert texts(ax) == ["1 (n=1)", "Each plot spans 2 samples, and values from 0 to 9"]


def test_one_wild_series_does_not_flatten_the_others(ax):
    X = np.tile([0.0, 6.0], (24, 1))
    X[0, 1] = 600
    plot.series_by_class(X, np.repeat([1, 2, 3, 4], 6), ax=ax)
    assert texts(ax)[-1] == "Each plot spans 2 samples, cut off outside 0 to 105"


def test_unequal_lengths_and_a_chosen_channel(ax):
    X = [np.array([[0.0] * n, np.arange(n)]) for n in (3, 5, 9)]
    plot.series_by_class(X, [0, 0, 0], channel=1, ax=ax)
    assert [len(piece) for piece in pieces(ax.lines[-2])] == [3, 5, 9]
    assert len(pieces(ax.lines[-1])[0]) == 5
    assert texts(ax)[-1].endswith("from 0 to 8")


@given(arrays(float, st.integers(1, 900), elements=st.floats(-9, 9)), st.integers(4, 200))
def test_an_outline_is_short_and_keeps_the_ends_and_extremes(values, most):
    kept = outline(values, most)
    assert len(kept) <= most + 3
    assert (kept[0], kept[-1]) == (0, len(values) - 1)
    assert (values[kept].min(), values[kept].max()) == (values.min(), values.max())


def test_spectra_peak_at_each_class_frequency_with_its_amplitude(ax):
    time = np.arange(200) / 100
    X = [7 + size * np.sin(2 * np.pi * hertz * time) for size, hertz in ((3, 5), (1, 5), (1, 20))]
    plot.spectra_by_class(X, ["low", "low", "upper"], rate=100, ax=ax)
    peaks = [line.get_xydata()[line.get_ydata().argmax()] for line in ax.lines]
    assert np.array(peaks) == pytest.approx(np.array([[5, 2], [20, 1]]))


def test_neighbors_are_named_in_the_legend(ax):
    plot.neighbors([[0, 1]], {"near": [[0, 1, 2]]}, titles=["query"], ax=ax)
    assert [text.get_text() for text in ax.get_legend().texts] == ["the series", "near"]
    assert [len(pieces(line)[0]) for line in ax.lines[1:]] == [2, 3]


def test_alignment_links_the_samples_of_the_path(ax):
    a, b = [0, 1, 0, 0], [0, 0, 1, 0]
    plot.alignment(a, b, ax=ax)
    links = [piece[:, 0].tolist() for piece in pieces(ax.lines[0])]
    assert links == wf.DTW().path(a, b).tolist()
    assert [1, 2] in links
    assert ax.lines[1].get_ydata().min() > ax.lines[2].get_ydata().max()


def test_sax_word_stands_over_its_breakpoints(ax):
    sax = wf.SAX(alphabet_size=3, word_length=3)
    plot.sax_word([1, 1, 5, 5, 3, 3], sax, ax=ax)
    assert "".join(texts(ax)) == "acb"
    assert [piece[0, 1] for piece in pieces(ax.lines[1])] == pytest.approx([-0.4307, 0.4307], 1e-3)
    assert not hasattr(sax, "breakpoints_")


def test_sax_word_uses_fitted_breakpoints_and_numbers_for_a_large_alphabet(ax):
    X = np.random.default_rng(0).normal(size=(50, 2, 8))
    sax = wf.SAX(alphabet_size=60, word_length=4, breakpoints="quantile").fit(X)
    plot.sax_word(X[0], sax, channel=1, ax=ax)
    assert texts(ax) == [str(symbol) for symbol in sax.transform(X)[0, 1]]


@pytest.mark.parametrize("basis", ["fourier", "haar"])
def test_one_coefficient_rebuilds_the_mean_and_all_the_series(ax, basis):
    x = np.random.default_rng(0).normal(size=16)
    plot.reconstruction(x, [1, 16], basis=basis, ax=ax)
    assert ax.lines[1].get_ydata() == pytest.approx(np.full(16, x.mean()))
    assert ax.lines[2].get_ydata() == pytest.approx(x)


def test_without_axes_a_new_figure_is_made():
    from matplotlib import pyplot

    ax = plot.series_by_class([[1, 2]], ["a"])
    assert ax.figure is pyplot.gcf()
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.series_by_class([[1, 2]], [1, 2]), "one label for each of 1"),
        (lambda: plot.series_by_class([[1, 2]], ["a"], classes=["b"]), "those of y: a"),
        (lambda: plot.spectra_by_class([[1, 2]], [1], channel=1), "channels 0 to 0"),
        (lambda: plot.neighbors([[1]], {"near": [[1], [2]]}), "need 1 entries"),
        (lambda: plot.reconstruction([1, 2], basis="sine"), "'fourier', 'haar'"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
