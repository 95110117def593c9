format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  before.onnxtxt: "112d15d85200a1f4e000fca05c23c3df061e1670c1f4fc430813f491a776b5b8"
  minilm_feed_forward.cpp: "dbcbd87c2981349d84aa58e56f93135164319d8662235f5cf24740ea2b07b96c"
  minilm_feed_forward.yaml: "8f16cacf7c0af4a1e58a46be09c9f62bf8d9ed6c34e1b07c6adbe269c23950da"
  minilm_feed_forward_tiling.py: "8da129266f729175734ff04ce76eea12b72d2348e6e12de76208ada0fdab90a5"
  test/cases.yaml: "bde75adeaf02b594924b4517beae1c8b59cdabe582163296e7ee855723674f96"
