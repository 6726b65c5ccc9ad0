from typing import Annotated

from arcadelab.settings import UNSTORED_DEFAULT, Settings


class Example(Settings):
    old: int = 1
    new: Annotated[tuple[int, ...], UNSTORED_DEFAULT] = ()


def test_a_later_setting_is_stored_only_where_it_is_used():
    assert Example().as_stored() == Example(new=[]).as_stored() == {"old": 1}
    assert Example(new=[2]).as_stored() == {"old": 1, "new": [2]}
    assert Example().stored_value("new") == []
