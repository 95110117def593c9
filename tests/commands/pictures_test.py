"""report.html and the trace."""

import json
import re
from collections import defaultdict
from html.parser import HTMLParser
from itertools import pairwise

import pytest

HOSTILE = "</svg><script>alert(1)</script>"
GRAPH = f"""g (float[64,1000] x) => (float[64,1000] y) {{
  ["{HOSTILE}"] s = Sigmoid (x)  [scale] m = Mul (x, s)  e = Exp (m)  y = Atan (e) }}"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text())
        assert "script" not in self.tags and not self.attributes & {"src", "href"}

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data + "\n"


@pytest.fixture(scope="module")
def swish(module_workspace):
    module_workspace.write_model("m.onnxtxt", GRAPH)
    module_workspace.ok("new-op", "swish", "--model", "m.onnxtxt", "--nodes", "s", "m")
    return module_workspace


def test_an_operators_page_and_trace_show_the_estimate(swish):
    (case,) = swish.ok("profile", "swish", "--case", "model", "--trace", "trace.json").json["cases"]
    page = Page(swish / "build/ops/swish/report.html")
    assert page.tags.count("svg") == 4
    for words in ("column_l1, slot 1", "core (3,3)", "Roofline", "errors of 64000 elements"):
        assert words in page.text

    slices = defaultdict(list)
    for event in json.loads((swish / "trace.json").read_text())["traceEvents"]:
        if event["ph"] == "X":
            slices[event["tid"]].append((event["ts"], event["ts"] + event["dur"], event["name"]))
    everything = [each for lane in slices.values() for each in lane]
    calls = sum(phase["calls"] for phase in case["phases"])
    assert sum(name == "swish" for *_, name in everything) == 16 * calls
    assert max(end for _, end, _ in everything) == pytest.approx(case["estimate_us"], abs=0.01)
    assert all(first[1] <= second[0] for lane in slices.values() for first, second in pairwise(lane))


def test_a_scans_page_shows_the_partitions_and_keeps_names_as_text(swish):
    swish.ok("scan", "--model", "m")
    page = Page(swish / "build/scan/m/report.html")
    assert HOSTILE in page.text and "4 nodes in 2 partitions" in page.text


def test_a_releases_reports_have_the_vendors_sections_and_the_speed_up(swish):
    (instance,) = swish.ok("release", "--model", "m").json["operators"][0]["instances"]
    assert 2 < instance["nodes_us"] / instance["estimate_us"] < 2.5
    page = Page(swish / "build/release/m/report.html")
    assert "Before: 4 nodes" in page.text and "After: 3 nodes" in page.text and HOSTILE in page.text
    markdown = (swish / "build/release/m/report.md").read_text()
    sections = ["Summary", "Per-Op Results", "Integration", "Performance", "Issues & Resolutions"]
    assert re.findall("^## (.*)", markdown, re.MULTILINE) == sections and "speed-up" in markdown
