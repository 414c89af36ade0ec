"""The cell magic `%%loaderlab`."""

from __future__ import annotations

import ast
from typing import Any

from .job import watch


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext loaderlab`."""

    def loaderlab(line: str, cell: str) -> Any:
        """Runs the cell, and shows why its training loop is slow. --with-source shows the lines' source."""
        if line.split() not in ([], ["--with-source"]):
            raise ValueError(f"%%loaderlab takes only --with-source, and not {line!r}.")
        # The magic's own line counts, so that the numbers are those beside the cell.
        blank_lines = cell[: len(cell) - len(cell.lstrip())].count("\n")
        code = "\n" * (1 + blank_lines) + shell.transform_cell(cell)
        name = shell.compile.cache(code, number_of_cell(shell))
        tree = ast.parse(code, name)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        with watch(with_source=bool(line.strip())):
            exec(shell.compile(tree, name, "exec"), shell.user_global_ns, shell.user_ns)
            if isinstance(last, ast.Expr):
                value = shell.compile(ast.Expression(last.value), name, "eval")
                return eval(value, shell.user_global_ns, shell.user_ns)
        return None

    shell.register_magic_function(loaderlab, "cell")


def number_of_cell(shell: Any) -> int:
    """Releases of IPython differ in whether `execution_count` has moved on while a cell runs."""
    return len(shell.history_manager.input_hist_raw) - 1
