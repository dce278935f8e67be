import importlib
import pkgutil

import pytest

from kubefathom.platforms import messages


def messages_in(value):
    if isinstance(value, messages.Message):
        yield value
    elif isinstance(value, dict | tuple | list):
        for item in value.items() if isinstance(value, dict) else value:
            yield from messages_in(item)


@pytest.mark.parametrize("subject", [module.name for module in pkgutil.iter_modules(messages.__path__)])
def test_every_pattern_matches_its_samples(subject):
    module = importlib.import_module(f"{messages.__name__}.{subject}")
    found = list(messages_in([value for name, value in vars(module).items() if not name.startswith("__")]))
    assert found
    assert [(each.pattern, sample) for each in found for sample in each.samples if not each.search(sample)] == []
