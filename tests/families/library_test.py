"""The vendor's compiler may put any two kernels in one file, so no two headers may define one name."""

import subprocess

from support import ROOT

SHARE = ROOT / "build/share/opsmith"


def test_all_headers_of_the_operator_library_compile_together():
    headers = sorted(SHARE.glob("oplib/oplib/*.h"))
    assert headers
    flags = [*(SHARE / "device/flags.txt").read_text().split(), "-D__AIE_ARCH__=22", "-march=x86-64-v3"]
    done = subprocess.run(
        ["g++", "-fsyntax-only", *flags, "-I", SHARE / "device", "-I", SHARE / "oplib", "-x", "c++", "-"],
        input="".join(f'#include "{header}"\n' for header in headers),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
