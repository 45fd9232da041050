"""Distance objects, pairwise matrices, neighbour search and alignment."""

from warpfold.distances.averaging import barycenter
from warpfold.distances.base import Distance
from warpfold.distances.edit import ERP, LCSS, MSM, TWE
from warpfold.distances.lockstep import Euclidean, MinDist
from warpfold.distances.pairwise import ELASTIC, as_distance, pairwise
from warpfold.distances.warping import ADTW, DDTW, DTW, WDTW
