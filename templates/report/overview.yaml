# A section's wording. An exhibit has a title, a caption, for a figure its alt text, and what it `needs` if that
# is more than the section does. In a title {} is the exhibit's variant, and in a note the names that it lists.
title: Overview
needs: a run with replies
notes:
  incomplete: "INCOMPLETE: {}. Missing and failed prompts are left out of these scores, which may change."
  releases: >-
    The runs are of different releases ({}). Rows of different releases answered different prompts, and no
    mean or difference here spans two releases.
  modes: The runs are of different modes ({}). A difference between two rows may be due to the mode.
  selections: The runs of {} differ in split or limit, so their rows did not all answer the same prompts.
  settings: "Runs that share a name differ in their model or settings: {}. Their replies are never pooled."
exhibits:
  headlines:
    title: Headline scores
    caption: >-
      Frames have no right answer: their columns are differences in mean rating at matched distance. The
      illusions columns are the share of 2-way choices that the literature predicts, from each perspective;
      chance is 0.5. A blank was not run.
  unparsed:
    title: Unparsed rates
    caption: >-
      The share of replies that gave no answer that could be read, truncated and refused ones included. They
      count as wrong in an accuracy, and are left out of ratings and illusions.
  choice_mass:
    title: Probability on allowed answers
    caption: Of runs in choice mode. Where it is low, the model would rather have said something else.
  runs:
    title: How each run was made
    caption: One line per run. Unanswered prompts are missing or failed.
