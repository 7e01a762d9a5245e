title: Samples
needs: a run with replies
exhibits:
  replies:
    title: Prompts and replies
    caption: >-
      For each run and suite, up to two replies of each status, unparsed ones included. They are those with the
      lowest prompt ids, which are hashes. Texts past 4,000 characters lose their middle. In a checker run, the
      prompt is the one scored, and the model was asked only to extract its facts.
