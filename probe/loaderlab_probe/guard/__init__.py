"""Keeps the user's files as they were, by an undo log.

Before the script first changes a path, what is there gets a second name in a `store`, which copies nothing.
If the script is to write into that file, a stand-in takes its place, so a process that has the original open
is not disturbed. Afterwards `restore` moves the originals back. `others` tells the script's writes from
anyone else's.

The guard hears of each change from Linux (`seccomp`, `syscalls`), or elsewhere from the script's Python
(`hooks`).
"""
