"""Follows a page of the manual as a reader does, block by block.

| Block                    | What the reader does                                                        |
| sh                       | Runs each line                                                              |
| text                     | Finds its lines in the output of the command before; "..." stands for any text |
| diff                     | Changes the last file that the page has named; a line "..." parts the hunks |
| any other language       | Saves it as that file                                                       |

A command must pass with no warning, unless the page quotes an error of it.
"""

import os
import re
import subprocess
from dataclasses import dataclass

from support import OPSMITH, ROOT

BLOCK = re.compile(r"(.*?)^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


@dataclass
class Command:
    line: str
    quoted: str = ""


@dataclass
class Edit:
    file: str
    text: str
    is_diff: bool


def steps_of(page):
    steps = []
    for prose, language, text in BLOCK.findall((ROOT / page).read_text()):
        if language == "sh":
            lines = [line.split("  # ")[0].strip() for line in text.splitlines()]
            steps += [Command(line) for line in lines if line and not line.startswith("#")]
        elif language == "text":
            steps[-1].quoted = text
        else:
            steps.append(Edit(re.findall(r"`([\w/]+\.\w+)`", prose)[-1], text, language == "diff"))
    return steps


def readme_commands(downloading):
    return [command for command in steps_of("README.md") if ("MODEL=minilm" in command.line) == downloading]


def apply(edit, workspace):
    if not edit.is_diff:
        workspace.write(edit.file, edit.text)
        return
    for hunk in edit.text.split("\n...\n"):
        old, new = ("\n".join(line[1:] for line in hunk.splitlines() if line[0] != sign) for sign in "+-")
        workspace.edit(edit.file, old, new)


def run(command, folder):
    """Returns what it printed."""
    # Under `make test`, these would make the reader's make a part of that one.
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    variables["PATH"] = f"{OPSMITH.parent}:{variables['PATH']}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(
        command.line, shell=True, cwd=folder, env=variables, text=True, timeout=900, **pipes
    )
    story = f"$ {command.line}\n{done.stdout}"
    assert (done.returncode != 0) == ("error[" in command.quoted), story
    assert done.returncode != 0 or "warning[" not in done.stdout, story
    rest = done.stdout
    for line in command.quoted.splitlines():
        found = re.search(".*".join(map(re.escape, line.strip().split("..."))), rest)
        assert found, f"the page quotes\n{line}\nbut\n{story}"
        rest = rest[found.end() :]
    return done.stdout


def follow(steps, workspace):
    for step in steps:
        if isinstance(step, Edit):
            apply(step, workspace)
        else:
            run(step, workspace.root)
