#include "base/tensor_store.h"

#include <catch2/catch_test_macros.hpp>

#include "base/temporary.h"

namespace opsmith {
namespace {

TEST_CASE("stored tensors come back whatever their names, types and number") {
  const TempFolder folder;
  const Tensor halves = make_tensor({DType::BFloat16, {2}}, {0.5, -1.5});
  const Tensor empty = zeros({DType::Int64, {0, 3}});
  for (const TensorMap& named : {TensorMap{}, TensorMap{{"../\xff", halves}, {"", empty}}}) {
    store_tensors(folder / "named", named);
    CHECK(load_tensors(folder / "named") == named);
  }
  CHECK_FALSE(holds_tensors(folder / "list"));
  for (const std::vector<Tensor>& list : {std::vector<Tensor>{}, {halves, empty, halves}}) {
    store_tensor_list(folder / "list", list);
    CHECK(holds_tensors(folder / "list"));
    CHECK(load_tensor_list(folder / "list") == list);
  }
}

}  // namespace
}  // namespace opsmith
