#!/bin/sh -e
# Glucose from infrared spectra, with the reference values in a second table.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/spectra"

warpfold compare "$data/train_spectra.csv" --labels "$data/train_hplc.csv" --out spectra
warpfold fit --model best --from spectra --out spectra.wf
warpfold predict spectra.wf "$data/train_spectra.csv" --out spectra.csv
