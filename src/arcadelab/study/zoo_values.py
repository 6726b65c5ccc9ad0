"""The Python expressions in RL Zoo's files, such as "dict(activation_fn=nn.ReLU)". They are parsed, and never run."""

import ast
import re
from typing import Any

_TORCH_NAME = re.compile(r"(?:th\.|torch\.)?(nn|optim)\.([A-Z]\w*)")
_OTHER_NAMES = {"RMSpropTFLike": "stable_baselines3.common.sb2_compat.rmsprop_tf_like:RMSpropTFLike"}


def parsed(text: str) -> Any:
    """A class comes out as `module:Class`. Raises ValueError."""
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError, TypeError):
        raise ValueError("is no Python expression. Check its brackets and commas") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=None | str() | int() | float() as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List(elts=parts) | ast.Tuple(elts=parts):
            return [_value(part) for part in parts]
        case ast.Dict(keys=keys, values=values) if all(keys):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(func=ast.Name(id="dict"), args=[], keywords=keywords) if all(each.arg for each in keywords):
            return {each.arg: _value(each.value) for each in keywords}
    text = ast.unparse(node) if node else ""
    if name := _TORCH_NAME.fullmatch(text):
        return f"torch.{name[1]}:{name[2]}"
    if text in _OTHER_NAMES:
        return _OTHER_NAMES[text]
    raise ValueError(
        f"`{text:.60}` would have to be run. Use numbers, texts, lists, dict(...) and names such as nn.ReLU"
    )
