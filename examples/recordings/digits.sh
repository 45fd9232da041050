#!/bin/sh -e
# Spoken digits in WAV files, named by digit and speaker. Each speaker is left out in turn.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/digits"

warpfold compare "$data" --pattern '{label}_{group}_*' --out digits
warpfold fit --model best --from digits --out digits.wf
warpfold predict digits.wf "$data/7_theo_3.wav" --out digits.csv
