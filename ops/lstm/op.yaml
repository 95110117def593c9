format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  before.onnxtxt: "9d2f022178a87c9a22d10d930aec1bf8c29b919d14db22800abaf463ab925a19"
  lstm.cpp: "177bab6d6acca1c323907aa7b5fb973a9b1c31910043a98baacdc054700c7e7c"
  lstm.yaml: "fafcad012150bca868e948744a718dca52a346b0bb35f13246f047a26d25cb9b"
  lstm_tiling.py: "d4bb1505a078ca0b1b86280a5964894346c1f700e648b2e61f9b51c6a7dd2677"
  test/cases.yaml: "017a87cd7ad91505f9a726358f6623ebb14b87bedf2e8f229e1349abdbb8f63a"
