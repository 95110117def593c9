format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  test/cases.yaml: "2e14314cd7d030d502baa4fd7474aa3919d60ce1ea6fdf35cdc2ac4fcc70b65e"
  topk.cpp: "8acdb1730b1a3bb033b9eb857de6bac09f9a8642049f360b42e49c7378cf497b"
  topk.yaml: "8618c095d4fefe30043bdfa5944dc72c82d56e68394ba8313af4f1ac786900f6"
  topk_tiling.py: "1952e313e1b3a0fa2aa7cb72ce07fa1b0f2e555b0c6446c3bc674d3bd5efc4ec"
  ascend/op_host/topk_custom.cpp: "ac609b167094b14ee9822fe458739abc873c44aa25435db9dcc335ac34a20405"
  ascend/op_host/topk_custom_plan.h: "7aff3a71b8e729a405fe453c47207327f9302b81945c1a1eadf925e014e69e30"
  ascend/op_kernel/topk_custom.cpp: "e6b3acbba5315241d003db13865c51469e3b2e5da5a4c0750cf01bb7af50c7f8"
  ascend/op_kernel/topk_custom_kernel.h: "7406fcf40f3f1216d7a57c2ad2665f6dee7a6efc72bdfea31c30f1886a92d13f"
  ascend/op_kernel/topk_custom_tiling.h: "214188e2f80309918f3d427b8bfe1419b9e3e3ed1adbc5b4f0e4e19f682cd39b"
