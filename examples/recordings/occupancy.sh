#!/bin/sh -e
# Whether an office is occupied, from one long log. It is evaluated in blocks of time.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/occupancy"

warpfold compare "$data/datatraining.txt" --label Occupancy --segment 30 --out occupancy
warpfold fit --model best --from occupancy --out occupancy.wf
warpfold predict occupancy.wf "$data/datatest.txt" --out occupancy.csv
