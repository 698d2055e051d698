"""The table in tests/mutations still fits the package, and covers all of it."""

import inspect
from functools import cached_property

import pytest
from mutations.table import BREAKAGES
from project import ROOT

import lsqlib as lsq
from lsqlib import selfcheck


def defined_in(module):
    """The functions and classes that a module offers."""
    names = getattr(module, "__all__", None) or [
        name
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__
    ]
    found = {name: getattr(module, name) for name in names if name[0] != "_"}
    return {name: value for name, value in found.items() if callable(value)}


def computed_members(cls):
    return [
        name
        for name, member in vars(cls).items()
        if name[0] != "_"
        and (
            inspect.isroutine(member) or isinstance(member, property | cached_property)
        )
    ]


def public_names():
    for module in lsq, lsq.datasets, lsq.plots, lsq.style, lsq.widgets, selfcheck:
        for name, value in defined_in(module).items():
            path = f"{module.__name__}.{name}".removeprefix("lsqlib.")
            yield path
            if inspect.isclass(value):
                yield from (f"{path}.{member}" for member in computed_members(value))


def test_every_public_name_has_a_breakage_and_every_breakage_a_public_name():
    assert {breakage.name for breakage in BREAKAGES} == set(public_names())


@pytest.mark.parametrize("breakage", BREAKAGES, ids=str)
def test_a_breakage_applies_once_and_names_checks_that_exist(breakage):
    assert breakage.wrong != breakage.right
    compile(breakage.broken_source(ROOT), breakage.file, "exec")
    path, *names = breakage.test.split("::")
    source = (ROOT / path).read_text(encoding="utf-8")
    assert f"def {names[-1]}(" in source if names else ">>>" in source
    assert breakage.chapter is None or (ROOT / breakage.chapter).is_file()
