# yaml-language-server: $schema=schema.json
# The bundled example: dependency parsing scores of 17 language models on six languages.
# Data: Downey et al. (2024), "Targeted Multilingual Adaptation for Low-resource Language Families",
# arXiv 2405.12413. See LICENSE-data in this folder.
format_version: 2
data: uas-few-shot.tsv

# The response, factors and groups are read off the sheet. `sweepstats init` writes them out.

analyses:
  auto: {} # the model comes from the design
  # The formula from a workshop talk on the study. It is fitted as written, with the design's test beside it.
  talk:
    formula: score ~ steps + `vocabulary size` + alpha + (alpha | language)
    scale: min
    split: true

next_runs:
  cost: steps
  budget: 1200000
