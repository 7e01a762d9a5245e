"""Where events come from: a file or a synthetic draw, then a sample that covers every relation."""
