"""WAV, FLAC and the like, with samples from -1 to 1."""

import re
from pathlib import Path

from warpfold.data.errors import DataError, needs_extra
from warpfold.data.formats.files import check_expanded, damaged
from warpfold.data.formats.signals.file import Channel, SignalFile

_MISSTATED = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_STREAMED = 2**31 - 2**16  # A program that writes to a pipe states the largest size it can.


def read_audio(path: Path) -> SignalFile:
    with needs_extra("signals", f"Reading {path}"):
        import soundfile
    with damaged(path, "sound file"), soundfile.SoundFile(path) as sound:
        sizes = _MISSTATED.search(sound.extra_info)
        if sizes and int(sizes[2]) < int(sizes[1]) < _STREAMED:
            raise DataError(
                f"{path} is cut off: its header states {int(sizes[1]):,} bytes of sound, and it "
                f"holds {int(sizes[2]):,}; copy it again"
            )
        check_expanded(path, 2 * sound.frames * sound.channels, path.stat().st_size)
        values, rate = sound.read(always_2d=True).T, sound.samplerate
    channels = [Channel(f"channel {n + 1}", values.shape[1], rate) for n in range(len(values))]
    return SignalFile(path, channels, lambda chosen: [values[n] for n in chosen])
