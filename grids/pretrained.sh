#!/usr/bin/env bash
# A pretrained model on COCO and on questions: pretrained.sh [FLAG]...
# It needs the extra `huggingface`, and downloads both models.
set -euo pipefail

tgbench run --models 'hf[batch_size=32]' --datasets coco "$@"
tgbench run --models 'hf[source=google/flan-t5-small,epochs=0,examples=0,batch_size=64]' \
  --set 'hf.template=Ask a question about this sentence: {source}' \
  --datasets squad-qg-small "$@"
