"""Which paths and programs get which treatment."""

from __future__ import annotations

import functools
import os
import re

# Devices, and the files through which MPI and the GPU's driver talk to their daemons.
NOT_FILES = re.compile(r"^/(dev/(?!shm/)|proc/|sys/)|/(ompi\.|pmix[._]|spmix_|nvidia-mps)[^/]*/|^\\\\\.\\")
COMPILED = re.compile(r"/(\.triton|torchinductor_[^/]+|ComputeCache)/|-packages/.*__pycache__/")
CACHE_VARIABLES = ("HF_HUB_CACHE", "HF_DATASETS_CACHE", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR")
# All that is in a new folder with such a name is the script's.
SCRATCH_PREFIX = ".loaderlab-scratch-"
# These have a daemon or another machine do the work, where no guard sees it.
GATEWAYS = {"srun", "sbatch", "ssh", "pdsh", "docker", "podman", "kubectl"}


def is_a_file(path: str) -> bool:
    return not NOT_FILES.search(path)


def is_a_lock(path: str, status: os.stat_result) -> bool:
    return path.endswith("lock") and status.st_size == 0


def is_a_cache(path: str) -> bool:
    """Whether downloads or compiled code are kept there, which a sweep should not make anew for each run."""
    return is_compiled(path) or any(is_inside(path, folder) for folder in caches())


def is_compiled(path: str) -> bool:
    return bool(COMPILED.search(path.replace(os.sep, "/")))


@functools.cache
def caches() -> list[str]:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    torch = os.environ.get("TORCH_HOME") or os.path.join(home, "torch")
    hub = os.environ.get("HF_HOME") or os.path.join(home, "huggingface")
    folders = [os.path.join(hub, "hub"), os.path.join(hub, "datasets")]
    folders += [os.path.join(torch, "hub"), os.path.join(torch, "kernels")]
    folders += [os.environ[name] for name in CACHE_VARIABLES if os.environ.get(name)]
    # Some people point a variable at the folder that they work in, which holds more than a cache.
    return [folder for folder in map(os.path.realpath, folders) if not is_inside(os.getcwd(), folder)]


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def resolved(path: str, *, follows: bool) -> str:
    """The one name that the guard knows a path by. `follows` says whether a last link is followed."""
    folder, name = os.path.split(path.rstrip(os.sep) or os.sep)
    if follows or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)
