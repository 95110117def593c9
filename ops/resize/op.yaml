format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  resize.cpp: "a9e1d76c05f1c16b8f27866278ae6bdcd42f089ed0f7f0a6e5e56d85eea2363f"
  resize.yaml: "a2e89fa1f3a5e55f0060e78fd76c96e0681417fdfef6ee4b5b76b20f077c7e12"
  resize_tiling.py: "31317e3e7f098a01a404060194dd514dabf0a552394898f6829ed7ed756fd040"
  test/cases.yaml: "9598e52e2a0f446120fe48e3200a45fbe38123ed35e80f826ad4b6008b0f4a7a"
