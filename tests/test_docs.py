import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*/*.md"))]
CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def prose(page):
    return CODE.sub("", page.read_text(encoding="utf-8"))


def links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}
    assert set(ROOT.glob("docs/images/*")) <= {target for p in PAGES for target, _ in links(p)}


def run(name):
    names = {}
    for language, code in CODE.findall((ROOT / name).read_text(encoding="utf-8")):
        if language == "python":
            exec(code, names)
    return names


@pytest.mark.slow
@pytest.mark.parametrize("name", ["README.md", "docs/guide/start.md"])
def test_the_first_examples_spare_some_of_the_loss(name):
    assert run(name)["env"].unwrapped.score().score > 0
