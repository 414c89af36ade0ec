"""The process between the front and the command. It starts the command, guards it, and sees that it ends.

It is apart from the script so that no hang or crash there can stop it, and apart from the front so that it
can put the files back when that is killed. `run.py` is the place to start reading.
"""
