"""Turning predictions into figures with intervals, tests between models and a verdict."""

from warpfold.summary.chance import Chance
from warpfold.summary.differences import Difference
from warpfold.summary.summarize import summarize
from warpfold.summary.summary import Summary
