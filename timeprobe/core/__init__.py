"""What `generators` and `eval` share. Private: import from `timeprobe` instead."""
