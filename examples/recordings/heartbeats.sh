#!/bin/sh -e
# Annotated beats of WFDB records, tested on other patients. Early beats (S) look normal,
# and show only in the gaps to their neighbours.
data="${WARPFOLD_DATA:?name the folder of public data; see docs/benchmarks.md}/recordings/mitdb"

warpfold compare "$data" --channels MLII --around -0.25:0.45 \
    --classes 'N=N,L,R,e,j;S=A,a,J,S;V=V,E' --covariates gap_before,gap_after --out heartbeats
warpfold fit --model best --from heartbeats --out heartbeats.wf
warpfold predict heartbeats.wf "$data/test/232.hea" --out heartbeats.csv
