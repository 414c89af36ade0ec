"""Torch for the tests' own jobs, which starts in less than half the time. The tests launch hundreds of them.

The planted jobs, the wheel's and those on other libraries import torch as it is. So does `behind.py`,
in whose books the profiler would otherwise import the compiler.
"""

import gc
import inspect

gc.disable()
import torch  # noqa: E402

# These wrappers only keep the compiler out, and import all of it to do so.
for name in ("add_param_group", "zero_grad", "state_dict"):
    setattr(torch.optim.Optimizer, name, inspect.unwrap(getattr(torch.optim.Optimizer, name)))
torch.optim.SGD.step = torch.no_grad()(inspect.unwrap(torch.optim.SGD.step))
gc.freeze()
gc.enable()
