#!/bin/sh -e
# Faults of a bearing, from MAT files whose variables are named after each file.
# The windows of a file stay on one side.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/bearings"

warpfold compare "$data" --pattern '{label}0*' --channels '*DE_time' \
    --rate 12000 --segment 2048 --out bearings
warpfold fit --model best --from bearings --out bearings.wf
warpfold predict bearings.wf "$data/IR021_0.mat" --out bearings.csv
