#!/bin/sh
# Trains the large models: `sh recipes/large.sh CORPORA OUTPUT`.
# It takes about two and a half hours of one core. Run it again to resume.
set -eu
corpora=$1 output=$2

train() { # the new model, the one that it starts from, its epochs, train and dev
    [ -f "$output/$1/manifest.json" ] ||
        maillon train "$corpora/$4" --dev "$corpora/$5" --preset large --model "$2" --epochs "$3" -o "$output/$1"
}

train democrat-large democrat 6 democrat-txm/train democrat-txm/dev
train ancor-large ancor 5 ancor-tei/train ancor-tei/dev
train characters-large "$output/democrat-large" 3 litbank-train litbank-dev
