title: Frames of reference
intro: >-
  A model rates, from -1 to 1, how similar in time an event is to now (deictic) or to another event
  (sequential). No rating is right. Our distance is negative for an event that is over, positive for one to
  come, and otherwise 0. The paper's printed formula also makes an event that is under way negative, which can
  by itself make long past events look nearer.
needs: a run of the deictic or sequential suite
exhibits:
  mean_by_distance:
    title: Mean rating against signed distance, {}
    caption: Bins are half a decade wide and drawn at their end nearer to 0. The two formulas agree to the right of 0.
    alt: A panel per model, with a line for each distance formula.
    needs: a run of this suite
  sd_by_distance:
    title: SD of ratings against signed distance, {}
    caption: The standard deviation of the ratings within each bin, which is half a decade wide.
    alt: A panel per model, with a line for each distance formula.
    needs: a run of this suite
  mean_by_relation:
    title: Mean rating by relation
    caption: The event's relation to now or to the reference event. A now reaches only six relations.
    alt: A panel per model, with a dot and interval for each relation and suite.
  sd_by_relation:
    title: SD of ratings by relation
    caption: The standard deviation of the ratings within each relation.
    alt: A panel per model, with a dot and interval for each relation and suite.
  duration:
    title: Mean rating by distance and duration, {}, {}
    caption: >-
      Bins are a decade wide and named by their end nearer to 0. A blank cell has no rating. Some cells hold
      few events: the CSV file has each one's size and interval.
    alt: A heat map per model, with distance across and duration upwards.
    needs: a run of this suite
  contrasts:
    title: The paper's findings as contrasts
    caption: >-
      Past and future (before and after, in sequential) are compared at matched distance, by our formula, in
      mean, in SD, and in slope on log duration. Overlap stands for overlaps, during and their inverses. The
      contrast between suites needs both, of one release and mode. Intervals are not adjusted for there being
      several.
    alt: A panel per contrast, with a dot and interval for each model and suite, and a line at 0.
  contrast_values:
    title: The contrasts in numbers
    caption: Differences in rating, at matched distance except for overlap minus rest.
  between_suites:
    title: Deictic minus sequential
    caption: The difference in mean rating at matched signed distance.
    needs: both suites under one name, release and mode
