"""What a line's text tells about it. Only these facts go into a trace, since the text can hold a secret."""

from __future__ import annotations

import ast
import functools
import linecache
import warnings
from collections.abc import Iterator

from .protocol import Json

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
WITHOUT_GRADIENTS = {"no_grad", "inference_mode"}
FILLING = {"append", "extend", "update", "add"}


def parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def text_of(frame: Json) -> str:
    return linecache.getline(frame["path"], frame["line"]).strip()


def dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    return dotted(node.value) if isinstance(node, ast.Subscript) else []


def call_of(frame: Json) -> str | None:
    """What the frame is calling or indexing, such as `time.sleep`. A function in C has no frame."""
    text = text_of(frame)
    if span := frame["span"]:
        first, column, last, end = span
        lines = [linecache.getline(frame["path"], number).encode() for number in range(first, last + 1)]
        lines[-1] = lines[-1][:end]
        text = b"".join(lines)[column:].decode(errors="replace")
        # Where a method's call is broken over lines, its span begins at the method's name.
        text = f"({text}\n)"
    tree = parsed(text)
    node = getattr(tree.body[0], "value", None) if tree and tree.body else None
    if isinstance(node, (ast.Call, ast.Subscript)):
        return ".".join(dotted(node.func if isinstance(node, ast.Call) else node)[-2:]) or None
    return None


@functools.cache
def tree_of(path: str) -> ast.Module | None:
    return parsed("".join(linecache.getlines(path)))


def covers(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif not isinstance(child, ast.expr):
            yield from statements_in(child)


def enclosing(tree: ast.AST, line: int) -> list[ast.AST]:
    """From the line's function, or else its module, in to its statement."""
    nodes = [tree]
    while inner := next((each for each in statements_in(nodes[-1]) if covers(each, line)), None):
        nodes = [inner] if isinstance(inner, FUNCTIONS) else [*nodes, inner]
    return nodes


def call_with_most_arguments(frame: Json) -> ast.Call | None:
    """Of the calls at the frame's place, which before Python 3.11 is a whole statement."""
    tree = tree_of(frame["path"])
    if tree is None:
        return None
    statement = enclosing(tree, frame["line"])[-1]
    parts = [each for each in ast.iter_child_nodes(statement) if isinstance(each, (ast.expr, ast.withitem))]
    calls = [each for part in parts for each in ast.walk(part) if isinstance(each, ast.Call)]
    if span := frame["span"]:
        calls = [each for each in calls if [each.end_lineno, each.end_col_offset] == span[2:]] or calls
    return max(calls, key=lambda call: len(call.keywords), default=None)


def runs_on_import(path: str, line: int) -> bool:
    """Whether a line of a module's own is under no `if __name__ == "__main__"`."""
    tree = tree_of(path)
    if tree is None or not tree.body:
        return False
    tests = [each.test for each in enclosing(tree, line) if isinstance(each, ast.If)]
    return not any(dotted(part) == ["__name__"] for test in tests for part in ast.walk(test))


class Statement:
    """The variables that one statement reads and writes, without the statements inside it."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.reads: set[str] = set()
        self.writes: set[str] = set()
        self.words: set[str] = set()
        for child in ast.iter_child_nodes(node):
            if isinstance(child, (ast.expr, ast.withitem)):
                for part in ast.walk(child):
                    self.note(part)

    def note(self, part: ast.AST) -> None:
        if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.func.attr in FILLING:
            self.writes.add(variable(dotted(part.func.value)))
        names = dotted(part)
        if names and names != ["self"]:
            self.words.update(names)
            is_stored = isinstance(getattr(part, "ctx", None), ast.Store)
            (self.writes if is_stored else self.reads).add(variable(names))

    def is_for_gradients(self) -> bool:
        return isinstance(self.node, ast.Return) or not self.words.isdisjoint(("backward", "grad"))


def variable(names: list[str]) -> str:
    return ".".join(names[: 2 if names[:1] == ["self"] else 1])


@functools.cache
def body_of(function: ast.AST) -> list[Statement]:
    body = []
    for node in statements_in(function):
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            body += [Statement(node), *body_of(node)]
    return body


def feeding(body: list[Statement], takers: list[Statement]) -> set[ast.AST]:
    """The statements whose results reach the takers. In a loop, one that comes later can."""
    wanted = {name for taker in takers for name in taker.reads}
    found: set[ast.AST] = set()
    while more := [each for each in body if each.node not in found and each.writes & wanted]:
        for each in more:
            found.add(each.node)
            wanted |= each.reads
    return found


def is_argument_of(frame: Json, call: Json) -> bool:
    inner, outer = frame["span"], call["span"]
    return bool(inner and outer) and inner != outer and outer[:2] <= inner[:2] and inner[2:] <= outer[2:]


def marks_of(frame: Json, step_calls: list[Json]) -> list[str]:
    """`step_calls` are the frames through which the loop calls its model and its optimizer."""
    tree = tree_of(frame["path"])
    if tree is None:
        return []
    function, *around = enclosing(tree, frame["line"])
    if not around:
        return []
    calls = [call for call in step_calls if call["path"] == frame["path"]]
    stepping = {enclosing(tree, call["line"])[-1] for call in calls}
    body, node = body_of(function), around[-1]
    model_calls = [each for each in body if each.node in stepping]
    for_gradients = [each for each in body if each.is_for_gradients()]
    contexts = [item.context_expr for each in around if isinstance(each, ast.With) for item in each.items]
    contexts += getattr(function, "decorator_list", [])
    context_names = {name for each in contexts for name in dotted(getattr(each, "func", each))}
    loops = [each for each in around if isinstance(each, (ast.For, ast.While))]
    if node in stepping:
        makes_input = any(is_argument_of(frame, call) for call in calls)
    else:
        makes_input = node in feeding(body, model_calls)
    marks = {
        "makes_input": makes_input,
        "makes_loss": node in stepping | feeding(body, for_gradients) | {each.node for each in for_gradients},
        "no_grad": not context_names.isdisjoint(WITHOUT_GRADIENTS),
        "in_loop": any(loop.lineno != loop.end_lineno for loop in loops),
    }
    return [name for name, applies in marks.items() if applies]
