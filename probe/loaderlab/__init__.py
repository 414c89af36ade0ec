"""Why is my GPU idle? Watches a PyTorch training loop from inside its own process.

    with loaderlab.watch() as job:
        train()
    job.report["runs"][0]["summary"]["verdict"]

In a notebook, `%load_ext loaderlab` makes `%%loaderlab` do the same for a cell.
"""

from .job import Job, watch
from .notebook import load_ipython_extension

__all__ = ["Job", "load_ipython_extension", "watch"]
