"""Transformers from series to other series or to features."""

from warpfold.representations.fourier import Fourier
from warpfold.representations.haar import Haar
from warpfold.representations.hydra import Hydra
from warpfold.representations.normalize import ChannelScaler, ZNormalize
from warpfold.representations.paa import PAA
from warpfold.representations.quant import Quant
from warpfold.representations.resample import Resample
from warpfold.representations.rocket import MiniRocket, MultiRocket
from warpfold.representations.sax import SAX
from warpfold.representations.shapelets import Shapelets
from warpfold.representations.statistics import Statistics
