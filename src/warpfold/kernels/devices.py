"""The devices. Nothing of a GPU's is loaded until one is asked for."""

from importlib import import_module

from warpfold.data.errors import needs_extra


def check_device(device: str, is_here: bool = True) -> None:
    """Refuse an unknown device; and one on this machine that cannot be used, with the cause."""
    if not isinstance(device, str) or device not in ("cpu", "cuda"):
        raise ValueError(f'device={device!r} is unknown; give "cpu", or "cuda" for an NVIDIA GPU')
    if device == "cuda" and is_here:
        with needs_extra("cuda", "a GPU"):
            import_module("numba_cuda")  # Without it, `numba.cuda` is Numba's own, and too old.
            from warpfold.kernels.cuda.card import the_card
        the_card()
