import numpy as np
import pytest
from numba.core import compiler
from numba.core.errors import TypingError

from backburn.wildfire.kernel.compiler import Entry, compiled


@compiled
def mistyped(table):
    return table.shaep[0]


@compiled
def inner(table):
    return mistyped(table)


@compiled
def outer(table):
    return inner(table)


def entry(table, start, stop):
    table[0, 0] = outer(table)


def test_a_typo_deep_in_the_kernel_is_named_after_one_try(monkeypatch):
    tried, compile_extra = [], compiler.compile_extra

    def counted(typing, target, function, *arguments, **keywords):
        tried.append(function.__name__)
        return compile_extra(typing, target, function, *arguments, **keywords)

    monkeypatch.setattr(compiler, "compile_extra", counted)
    with pytest.raises(TypingError, match="shaep"):
        Entry(entry).run(np.zeros((1, 1), np.int64), 0, 1)
    assert tried.count("mistyped") == 1
