format: 1
domain: mydomain
targets: [ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  ascend/op_host/acosh_custom.cpp: "79ff254e18f335509ab786be1b936a9d3235a4cf9e25e7ac55e40f2cedc31354"
  ascend/op_host/acosh_custom_plan.h: "a1bb2a22c1168468632b1d4e5da5d9df52ac10b1c601262a6a02e145a2484a90"
  ascend/op_kernel/acosh_custom.cpp: "92ac24a8567c1f7f459025f0d00adabed893d011b65f90b2e7b8fd8df30c3c8f"
  ascend/op_kernel/acosh_custom_kernel.h: "3c1274a3186687e1366fdc6a7fc7b6222ee92e1e7fa47dcb4d7ee9a48242366a"
  ascend/op_kernel/acosh_custom_tiling.h: "6d6013935c08d4fc8bfe3d810be85dbb748813c0df63002d4ad73022249310fa"
  test/cases.yaml: "167ef8f871a74326b41e4b7b3383317fb6a3e2f0d97a425b9139a9509c9a8940"
