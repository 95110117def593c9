format: 1
domain: mydomain
targets: [ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  ascend/op_host/embedding_custom.cpp: "7def8346d714fd73596e4a32880cddc8a44ce9533616e9127bbe459d81667636"
  ascend/op_host/embedding_custom_plan.h: "a7e9d32808109253259ca06e6b8321383a2ea51fb07698bbb555d8a5689654b7"
  ascend/op_kernel/embedding_custom.cpp: "a40eb9b701b450314c88875050c47969ba719772a297d3971030b93c4e8bb124"
  ascend/op_kernel/embedding_custom_kernel.h: "8e0e44c71f4e5563150f5004ac678f72c580f829e98ccf55e816952e65e5b17a"
  ascend/op_kernel/embedding_custom_tiling.h: "15b38225a47c1c2d0287532f5033f2e7064d7bbbc6151bdd2b92aea579845f5e"
  test/cases.yaml: "4ee84741f90756b71eb2f4a09cf92b5db5a459e3ac43e5e8e2ed2bf6be2a3f21"
