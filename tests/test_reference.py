"""`help()` and the generated reference are enough to use each public name."""

import inspect
import re

import pytest

import kernelproof as kp


def public_callables():
    for name in kp.__all__:
        item = getattr(kp, name)
        if callable(item):
            yield name, item
        if inspect.isclass(item):
            for method, function in inspect.getmembers(item, inspect.isfunction):
                is_ours = function.__module__.startswith("kernelproof") and function.__doc__
                if is_ours and not method.startswith("_"):
                    yield function.__qualname__, function
    yield "assert_kernel", kp.testing.assert_kernel


PUBLIC = dict(public_callables())


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_describes_every_argument(name):
    item = PUBLIC[name]
    text = inspect.getdoc(item)
    assert text
    if inspect.isclass(item):  # a subclass need not repeat what it takes over
        text = "\n".join(inspect.getdoc(base) or "" for base in item.__mro__)
    if inspect.isclass(item) and not inspect.isfunction(item.__init__):
        return  # an exception that only takes its message
    arguments = {word for word in inspect.signature(item).parameters if word[0] != "_"}
    described = re.findall(r"^ +\**(\w+): ", text, re.MULTILINE)
    assert arguments - {"self", *described} == set()
