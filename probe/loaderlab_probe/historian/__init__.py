"""Keeps the history of a job that is watched or attached to, in a process of its own.

    front       `loaderlab watch` or `attach`. It starts the job and the historian, and words what is found.
    job         Each of its processes leaves a piece each second. For `attach`, the front makes the pieces.
    historian   Folds the pieces into a history of bounded size, and now and then writes that as a trace.

The job stops reporting once the historian's lock is let go, and the historian ends once the front has.
src/cli/running/historian.rs is the other reader of this protocol.
"""
