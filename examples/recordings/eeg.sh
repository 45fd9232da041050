#!/bin/sh -e
# Imagined movements of hands or feet, from three EDF+ runs. Each run is left out in turn.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/eeg"

warpfold compare "$data" --around 1:2 --classes T1,T2 --out eeg
warpfold fit --model best --from eeg --out eeg.wf
warpfold predict eeg.wf "$data/S001R14.edf" --out eeg.csv
