"""`opsmith compare`"""

import numpy as np

GOLDEN = np.float32([[1, -2, 0.001], [4, np.nan, 6]])


def test_each_rule_judges_in_its_own_way(workspace):
    np.save(workspace / "ref.npy", GOLDEN)
    np.save(workspace / "near.npy", GOLDEN + np.float32(0.001))
    np.savez(workspace / "far.npz", y=GOLDEN * np.float32(1.1))
    workspace.ok("compare", "ref.npy", "near.npy")
    workspace.run("compare", "ref.npy", "near.npy", "--strict").only("CMP003")
    assert (
        "[1,2] is 6.6, should be 6" in workspace.run("compare", "ref.npy", "far.npz").only("CMP003")["what"]
    )
    workspace.ok("compare", "ref.npy", "far.npz", "--rtol", "0.1")


def test_tensors_pair_up_by_name_across_archives_and_folders(workspace):
    np.savez(workspace / "ref.npz", y=GOLDEN, ids=np.int64([1000, 2]))
    (workspace / "out").mkdir()
    np.save(workspace / "out/y.npy", GOLDEN)
    assert '"ids" is missing' in workspace.run("compare", "ref.npz", "out").only("CMP002")["what"]
    for ids, rule in (([[1000, 2]], "CMP002"), ([1001, 2], "CMP003")):
        np.save(workspace / "out/ids.npy", np.int64(ids))
        workspace.run("compare", "ref.npz", "out", "--rtol", "1").only(rule)
    np.save(workspace / "out/ids.npy", np.int32([1000, 2]))
    result = workspace.run("compare", "ref.npz", "out")
    assert (result.status, result.rules("warning"), len(result.json["tensors"])) == (0, ["CMP002"], 2)


def test_what_cannot_be_read_is_bad_input(workspace):
    (workspace / "empty").mkdir()
    workspace.write("text.npy", "1 2 3")
    for path, rule in (("empty", "CMP001"), ("text.npy", "IO004"), ("absent.npy", "IO001")):
        workspace.run("compare", path, path).only(rule, status=2)
