"""The project's own scripts and documents."""

import re
import shutil
import subprocess

from support import ROOT

RULE = r"\b[A-Z]{2,3}\d{3}\b"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def run_setup(tmp_path, managers, **environment):
    """Runs setup.sh with a PATH that has the basic tools, and stand-ins that record how they were called."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("bash", "basename", "chmod", "curl", "dirname", "mkdir", "mv", "rm"):
        (tools / name).symlink_to(shutil.which(name))
    for path in [tmp_path / "download", *(tools / name for name in managers)]:
        path.write_text(f'#!/bin/sh\necho "{path.name} $*"\n')
        path.chmod(0o755 if path.parent == tools else 0o644)
    command = [ROOT / "scripts/setup.sh", tmp_path / "build/env"]
    return subprocess.run(command, env={"PATH": str(tools), **environment}, capture_output=True, text=True)


def test_setup_uses_a_manager_from_path(tmp_path):
    assert run_setup(tmp_path, ["conda", "mamba"]).stdout.startswith("mamba env create")


def test_setup_fetches_micromamba_when_there_is_no_manager(tmp_path):
    done = run_setup(tmp_path, [], MICROMAMBA_URL=(tmp_path / "download").as_uri())
    assert done.stdout.startswith("download env create") and str(tmp_path / "build/env") in done.stdout


def test_setup_says_what_to_do_when_the_fetch_fails(tmp_path):
    done = run_setup(tmp_path, [], MICROMAMBA_URL=(tmp_path / "missing").as_uri())
    assert done.returncode == 2 and "set MICROMAMBA_URL" in done.stderr
    assert not (tmp_path / "build/tools/micromamba").exists()


def test_the_layer_check_refuses_a_use_of_a_higher_module(tmp_path):
    (tmp_path / "layers.txt").write_text("low\nhigh\n")
    for name, used in (("low", "low"), ("high", "low")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.cpp").write_text(f'#include "{used}/a.h"\n')
    assert subprocess.run([ROOT / "ci/check-layers", tmp_path]).returncode == 0
    (tmp_path / "low/a.cpp").write_text('#include "high/a.h"\n')
    assert subprocess.run([ROOT / "ci/check-layers", tmp_path]).returncode == 1


def test_the_rules_page_lists_exactly_the_ids_in_the_code():
    sources = [path for path in (ROOT / "common").rglob("*") if path.suffix in (".cpp", ".h", ".py")]
    texts = [path.read_text() for path in sources if not path.stem.endswith("_test")]
    in_code = {rule for text in texts for rule in re.findall(f'"({RULE})"', text)}
    page = (ROOT / "docs/reference/rules.md").read_text()
    documented = set(re.findall(rf"^\| `?({RULE})", page, re.MULTILINE))
    assert in_code == documented


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_documents_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / (name or page.name)
            assert target.exists() and (not anchor or anchor in anchors_of(target)), (page.name, name, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if f"({page.relative_to(ROOT)})" not in readme] == []


def test_no_two_pages_have_the_same_name():
    """`opsmith manual` finds a page by its name alone."""
    assert len({page.stem for page in PAGES}) == len(PAGES) > 0


def test_the_pages_that_the_sources_name_exist():
    folders = ("bench", "ci", "common", "docs", "ops", "scaffold", "scripts")
    sources = [ROOT / "Makefile", *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    named = {
        (name, str(path.relative_to(ROOT)))
        for path in sources
        if path.is_file() and "__pycache__" not in path.parts
        for name in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text(errors="replace"))
    }
    assert named and {(name, source) for name, source in named if not (ROOT / name).is_file()} == set()


def test_the_commands_and_all_below_them_cannot_name_a_target():
    layers = re.findall(r"^[a-z].*", (ROOT / "common/layers.txt").read_text(), re.MULTILINE)
    first_target = min(place for place, layer in enumerate(layers) if layer.startswith(("aie", "ascend")))
    assert {"flow", "target", "report", "ir", "reference", "graph"} <= set(layers[:first_target])
