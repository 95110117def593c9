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
  ascend/op_host/topk_custom.cpp: "7c9125ebecf5bd4f7e72979f1edcf30711a5108d2d7934caa5e6fb1d48f06815"
  ascend/op_host/topk_custom_plan.h: "07869321f8ecf66b72cd003426d9c93fdcde23395a68ddbbcde6680372a1aef2"
  ascend/op_kernel/topk_custom.cpp: "e6b3acbba5315241d003db13865c51469e3b2e5da5a4c0750cf01bb7af50c7f8"
  ascend/op_kernel/topk_custom_kernel.h: "2bec1c1ece0e704096d74b24ac14c15629838a1497e38b427674090064dbbdbc"
  ascend/op_kernel/topk_custom_tiling.h: "6882696dcb70b615965d5236008ed95e01089c36db81043dfa0ea3b2443fe308"
