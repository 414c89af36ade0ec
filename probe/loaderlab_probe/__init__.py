"""The probe runs a user's PyTorch script for a short while, times it, and leaves their files as they were.

`script` runs inside the script's own processes, `launcher` starts and ends them, and `guard` undoes what they
write. `protocol` says how these talk to each other. For a job that runs to its end, `watching` takes the
place of `script`, and `historian` that of `launcher`. What the measurements mean is decided in Rust.
"""
