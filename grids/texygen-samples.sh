#!/usr/bin/env bash
# Enter Texygen's six published COCO sample files on both boards: texygen-samples.sh FOLDER [FLAG]...
# FOLDER holds the files of docs/instances in Texygen's repository (Zhu et al. 2018, MIT).
set -euo pipefail
folder=$1
shift
source=https://raw.githubusercontent.com/geek-ai/Texygen/3104e22ac75f3cc2070da2bf5e2da6d2bef149ad/docs/instances

for protocol in texygen thesis; do
  for entry in mle:mle seqgan:seq maligan:maligan rankgan:rank leakgan:leakgan textgan:textgan; do
    file=${entry#*:}.txt
    tgbench enter "$folder/$file" --name "${entry%:*}" --url "$source/$file" \
      --dataset coco --protocol "$protocol" "$@" > /dev/null
  done
done
