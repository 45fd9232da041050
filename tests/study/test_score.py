import pandas as pd
import pytest

import warpfold as wf


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize(
    "words", [[True, False, False, False], ["TRUE", "FALSE", "FALSE", "FALSE"]]
)
def test_true_and_false_are_one_and_zero(words, swap):
    columns = [[1, 0, 1, 0], words][:: -1 if swap else 1]
    table = pd.DataFrame(dict(zip(["truth", "prediction"], columns, strict=True)))
    row = wf.score(table).table.iloc[0]
    assert (row["accuracy"], row["tp"], row["fp" if swap else "fn"]) == (0.75, 1, 1)
