# The full study behind the bundled sheet: Downey et al. (2024), "Targeted Multilingual Adaptation for
# Low-resource Language Families", arXiv 2405.12413.
#
# Get uralic_pos_data.csv and uralic_uas_data.csv from the folder output/ of
# https://github.com/CLMBRs/targeted-xlms (commit 992ac41, MIT licence), and put them beside this file.
format_version: 2
data: [uralic_*_data.csv]
response: accuracy
factors: [lapt_steps, vocab_size, lapt_alpha]
groups: [language]
replicate: seed
per: [task, setting]

# The 24 configurations of the grid, without the baselines.
where: vocab_alpha == 0.2 and lapt_alpha >= 0.1 and vocab_size < 130000 and lapt_steps > 0

derive:
  resource: {when: 'language in ["et", "fi", "hu", "ru"]', then: high, otherwise: low}
  finetuning_lines:
    when: setting == "full-train"
    then:
      by: language
      values: {myv: 896, sme: 2001, et: 5444, fi: 14981, hu: 910, ru: 32768}
    otherwise: 512

analyses:
  auto: {}

  # The formula from a workshop talk on the study, for each task and sub-grid. A and B are found from the design.
  talk:
    formula: accuracy ~ lapt_steps + vocab_size + lapt_alpha + (lapt_alpha | language)
    scale: min
    split: true

  # The paper's model, with both tasks in one regression.
  final:
    formula: accuracy ~ lapt_steps + vocab_size + finetuning_lines + task + resource:lapt_alpha + (1 | language)
    where: setting != "zero-shot" and lapt_alpha <= 0.2
    per: []
    scale: min

  # Do the settings act differently in the two tasks?
  tasks:
    formula: accuracy ~ (lapt_steps + vocab_size + lapt_alpha) * task + finetuning_lines + (1 | language)
    compare: accuracy ~ lapt_steps + vocab_size + lapt_alpha + task + finetuning_lines + (1 | language)
    where: setting != "zero-shot" and lapt_alpha <= 0.2
    per: []
    scale: min

next_runs:
  cost: lapt_steps
  budget: 1200000
