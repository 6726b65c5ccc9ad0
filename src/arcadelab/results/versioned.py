"""Reading JSON that states its format."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arcadelab.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
Migration = Callable[[dict[str, Any]], dict[str, Any]]


class NewerFormatError(InputError):
    """The file was stored by a later arcadelab."""


def read_limited(path: Path, largest_bytes: int, fix: str) -> bytes:
    """`fix` ends the message about a damaged file."""
    try:
        if path.stat().st_size > largest_bytes:
            raise InputError(f"{path}: is over the limit of {largest_bytes // 2**20} MB. {fix}")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). {fix}") from None


def parse_versioned(
    text: bytes, path: Path, model: type[Model], newest: int, fix: str, migrate: Migration = dict
) -> Model:
    try:
        stored = json.loads(text)
        version = stored["format"]
        if version <= newest:
            return model.model_validate(migrate(stored) | {"format": newest})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}. {fix}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read ({error}). {fix}") from None
    raise NewerFormatError(f"{path}: format {version} is newer than this arcadelab's format {newest}. Upgrade it.")


def read_versioned(path: Path, model: type[Model], newest: int, largest_bytes: int, fix: str) -> Model:
    return parse_versioned(read_limited(path, largest_bytes, fix), path, model, newest, fix)
