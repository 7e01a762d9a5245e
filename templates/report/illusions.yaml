title: Illusions
intro: >-
  Which of two equally long events felt longer? The experimental story is the one expected to feel longer to the
  character. The reader is expected to agree, except in filled duration, where a share below 0.5 is the
  prediction. Shares count decisive replies to pairs that were parsed in both orders. A star marks a difference
  from 0.5 at a Benjamini-Hochberg false discovery rate of 0.05, within one model and protocol. A model's curated
  run appears here only if it has no other.
needs: a run of the illusions suite
notes:
  averaged: "In the mean: {}."
  left_out: "Not in the mean, as people, baselines, further runs of one name or runs of other pairs: {}."
  modes: "The mean mixes modes: {}."
exhibits:
  over_models:
    title: Mean over models, by illusion
    caption: >-
      Each model counts once, unless it gave no decisive reply. Intervals add the variance between models to
      that between templates. A star marks a significant difference from 0.5.
    alt: A panel per protocol, with a bar and interval for each illusion and perspective.
    needs: illusions runs of two or more models on one release, not counting people and baselines
  per_model:
    title: Each model by illusion, {}
    caption: A star marks a significant difference from 0.5, in either direction.
    alt: A panel per illusion, with a bar and interval for each model and perspective.
    needs: a run with this protocol
  values:
    title: Share choosing the experimental story, {}
    caption: A star marks a difference from 0.5 at a Benjamini-Hochberg false discovery rate of 0.05.
    needs: a run with this protocol
  perspectives:
    title: Character against reader
    caption: Each line joins one model's two perspectives. People and baselines are left out.
    alt: A panel per illusion and protocol, with a line from character to reader for each model.
    needs: an illusions run of a model
  perspective_shift:
    title: Reader minus character
    caption: >-
      The difference in the share choosing the experimental story, paired by template. Intervals are not
      adjusted for there being several.
    alt: A panel per illusion, with a dot and interval for each model and protocol, and a line at 0.
    needs: an illusions run of a model
  subtypes:
    title: Subtypes, {}
    caption: A star marks a significant difference from 0.5. A blank cell could not be computed. The CSV file has the intervals.
    alt: A heat map per perspective, with models downwards and subtypes across.
    needs: a run with this protocol
  replies:
    title: Shares of each reply, {}
    caption: Of all answered prompts on main pairs. Unparsed includes truncated and refused. The CSV file has the intervals.
    alt: A panel per illusion and perspective, with a divided bar for each model.
    needs: a run of a model with this protocol
  lengths:
    title: Short against long stories, {}
    caption: Every template is told at both lengths.
    alt: A panel per illusion and perspective, with a dot and interval for each model at each length.
    needs: a run with this protocol, of pairs that have a length
  position_bias:
    title: Position bias
    caption: >-
      The rate of choosing the experimental story when it comes first, minus that when it comes second. Always
      choosing the first story gives 1.
    alt: A panel per protocol, with a dot and interval for each model and perspective, and a line at 0.
  controls:
    title: Controls
    caption: >-
      Null pairs are two wordings of one story, so 0.5 is expected. In length pairs the experimental story only
      has more words, so a share above 0.5 shows a taste for length.
    alt: A panel per control and protocol, with a dot and interval for each model and perspective.
    needs: a run of the core or full split, with its null and length pairs
  length_filter:
    title: Pairs before and after the length filter
    caption: >-
      Main pairs in the release's full split. A model paraphraser loses the pairs that it leaves more than 7
      words apart or otherwise unusable. The default wordings are matched as they are drawn, and lose none.
    needs: a run of a generated release, whose run.json has the manifest's notes
