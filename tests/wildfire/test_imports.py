from graphlib import TopologicalSorter

import pytest

pytest.importorskip("grimp")

import grimp


def test_no_module_of_the_wildfire_is_in_a_circle_of_imports():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph("backburn", cache_dir=None)
    modules = graph.find_descendants("backburn.wildfire")
    imports = {name: graph.find_modules_directly_imported_by(name) & modules for name in modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(modules) > 50
