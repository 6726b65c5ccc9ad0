"""Reading a JSON file that states its format."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from arcadelab.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


class NewerFormatError(InputError):
    """The file was stored by a later arcadelab."""


def read_versioned(path: Path, model: type[Model], newest: int, largest_bytes: int, fix: str) -> Model:
    """`fix` ends the message about a damaged file."""
    try:
        if path.stat().st_size > largest_bytes:
            raise ValueError(f"it is over the limit of {largest_bytes // 2**20} MB")
        stored = json.loads(path.read_bytes())
        version = stored["format"]
        if version <= newest:
            return model.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}. {fix}") from None
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be read ({error}). {fix}") from None
    raise NewerFormatError(f"{path}: format {version} is newer than this arcadelab's format {newest}. Upgrade it.")
