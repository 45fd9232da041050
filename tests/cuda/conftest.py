import pytest

pytest.importorskip("numba_cuda")
