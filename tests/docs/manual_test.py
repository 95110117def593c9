"""The README and the tutorial do what they say, and the page of commands is complete."""

import re
import subprocess

import manual
from support import OPSMITH, ROOT

# Commands that would start these tests again, or write outside them, and the scripts that run them.
RUN_BY_CI = {
    "make test": (".ci/run", r"^make test$"),
    "make install PREFIX=~/.local": ("ci/test-clone", r"make .*install PREFIX="),
}


def test_the_readme(workspace):
    workspace.ok("init")
    # minilm_test.py runs those that download a model.
    for command in manual.readme_commands(downloading=False):
        if command.line in RUN_BY_CI:
            script, pattern = RUN_BY_CI[command.line]
            assert re.search(pattern, (ROOT / script).read_text(), re.MULTILINE)
        elif command.line == "make demo":
            scans = re.findall(r"nodes: .* (\d+) on the CPU", manual.run(command, ROOT))
            assert scans == ["2", "0"]
        else:
            manual.run(command, workspace.root)


def test_the_tutorial(workspace):
    workspace.ok("init")
    manual.follow(manual.steps_of("docs/guide/tutorial.md"), workspace)
    workspace.ok("review", "squared_relu")
    assert (workspace / "build/release/network/custom_ops/squared_relu/squared_relu.cpp").exists()


def test_the_page_of_commands_has_every_verb_option_and_variable():
    def help_of(*verb):
        return subprocess.check_output([OPSMITH, *verb, "--help"], text=True)

    verbs = re.findall(r"^  ([a-z-]+) ", help_of(), re.MULTILINE)
    options = {name for verb in verbs for name in re.findall(r"^ +(--[a-z-]+)", help_of(verb), re.MULTILINE)}
    rules = (ROOT / "Makefile").read_text() + (ROOT / "common/verbs.mk").read_text()
    goals = set(" ".join(re.findall(r"^\.PHONY:(.*)", rules, re.MULTILINE)).split())
    goals -= {"test-env", "torch-env"}
    variables = {f"{name}=" for name in re.findall(r"\$\(call (?:option|switch|needed),(\w+)", rules)}
    assert verbs and options and goals and variables

    code = " ".join(re.findall(r"`(.*?)`", (ROOT / "docs/reference/commands.md").read_text()))
    assert {*verbs, *options, *goals, *variables} - set(re.findall(r"[\w-]+=?", code)) == set()


def test_the_manual_verb_prints_a_page_of_any_folder_by_its_name_or_its_path():
    for page in ("docs/architecture.md", "docs/guide/scan.md", "docs/reference/rules.md"):
        path = ROOT / page
        for name in (path.stem, page):
            printed = subprocess.check_output([OPSMITH, "manual", name], text=True)
            assert printed.splitlines()[0] == path.read_text().splitlines()[0]
