format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  rms_norm.cpp: "b2d238da025d5e3d4290c795526ea9e08ae2c42546c9d85269f4700ed8334e05"
  rms_norm.yaml: "b6d1373fb1cb84f7d9846c2f6783c92a9f933b2900a68eea4163b237746ab2ea"
  rms_norm_tiling.py: "ef7c38eca07eaac809b10a6629bc6bfda3e68f3d66d298b1b43916ba1a1c7a33"
  test/cases.yaml: "08fd228a9de8d432dce88ecdba0fb73a46d2b934727f93411b594ac28761f9db"
