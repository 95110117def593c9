#include <catch2/catch_test_macros.hpp>

#include "ascend/oplib/oplib_shapes.h"
#include "ascend/package/cann_project.h"
#include "ascend/package/op_statistic.h"
#include "ascend/package/registration.h"
#include "base/testing.h"

namespace opsmith::ascend {
namespace {

std::optional<double> total_us_of(const std::string& rows) {
  const TempFolder folder;
  write_file(folder / "op_statistic.csv", "OP Type,Core Type,Total Time(us)\n" + rows);
  return profiled_total_us(folder.path());
}

TEST_CASE("a profile's time is the sum of its rows, whose cells may be quoted") {
  CHECK(total_us_of("\"Add,Mul\",AI_CORE,1.5\r\n\nExp, AI_VECTOR_CORE ,\"2.25\"\n") == 3.75);
  for (const char* row : {"Add,AI_CORE,1,5", "Add,AI_CORE,-1", "Add,AI_CORE,2us", "Total,,3"}) {
    CAPTURE(row);
    CHECK(thrown_by([&] { return total_us_of(row); }).where.ends_with("op_statistic.csv:2"));
  }
}

TEST_CASE("an unknown extent stays unknown through every view") {
  using oplib::Shape;
  CHECK(oplib::Squeezed({-1, 1, -1}, {-2}) == Shape{-1, -1});
  CHECK(oplib::Unsqueezed({-1, 3}, {-2}) == Shape{-1, 1, 3});
  CHECK(oplib::SplitAxis({2, -1}, -1, 4) == Shape{2, 4, -1});
  CHECK(oplib::Flattened({-1, -1, 3, 4}, 2) == Shape{-1, 12});
  CHECK(oplib::Reshaped({-1, 6, 4}, {0, -1, 3}) == Shape{-1, 8, 3});
  CHECK(oplib::Reshaped({-1, -1, 4}, {2, -1}) == Shape{2, -1});
}

FileSet project_with(const Definition& definition) {
  return cann_project(
      {{.name = "tried",
        .host = {.sources = {{"op_host/a.cpp", "\"ascend910b\""}}, .definition = definition}}},
      {});
}

TEST_CASE("a name that CANN's generated code has is refused, and only then") {
  for (const Definition& definition : std::vector<Definition>{{"T", {"out"}, {"y"}},
                                                              {"T", {"y_out"}, {"y", "z"}},
                                                              {"T", {"a_b", "aB"}, {"y"}},
                                                              {"T", {"x"}, {"y"}, {}, {{"workspace_size"}}},
                                                              {"T", {"x"}, {"y"}, {}, {{"lambda"}}}}) {
    CHECK(thrown_by([&] { return project_with(definition); }).rule == "PKG010");
  }
  CHECK(project_with({"T", {"out", "src"}, {"y", "z"}}).contains("op_host/a.cpp"));
  CHECK(project_with({"T", {"out"}, {"out"}}).contains("op_host/a.cpp"));
}

FileSet empty_tree() {
  return {{"csrc/ops.h", "// namespace ascend_kernel {\r\nnamespace ascend_kernel {  // Ours.\r\n}\r\n"},
          {"csrc/register.cpp",
           "TORCH_LIBRARY_FRAGMENT(npu, lib) {\n}\nTORCH_LIBRARY_IMPL(npu, PrivateUse1, m) {}\n"},
          {"csrc/CMakeLists.txt", "set(OP_SRCS)\nascendc_library(no_workspace_kernel STATIC\n)\n"}};
}

TEST_CASE("an operator is registered once, outside comments and with the file's own line ends") {
  const Registration op{"twice",
                        "Tensor twice(Tensor x)",
                        "twice(Tensor x) -> Tensor",
                        {"op_host/twice.cpp"},
                        {"op_kernel/twice.cpp"}};
  FileSet files = empty_tree();
  add_registration(files, op, "tree");
  CHECK(files.at("csrc/ops.h") ==
        "// namespace ascend_kernel {\r\nnamespace ascend_kernel {  // Ours.\r\nTensor twice(Tensor "
        "x);\r\n}\r\n");
  CHECK(files.at("csrc/register.cpp") == R"(TORCH_LIBRARY_FRAGMENT(npu, lib) {
    lib.def("twice(Tensor x) -> Tensor");
}
TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) {
    m.impl("twice", TORCH_FN(ascend_kernel::twice));
}
)");

  FileSet again = files;
  add_registration(again, op, "tree");
  CHECK(again == files);
  const Registration other{op.name, op.prototype, "twice(Tensor x, int n) -> Tensor"};
  CHECK(thrown_by([&] { add_registration(files, other, "tree"); }).rule == "PKG004");
}

}  // namespace
}  // namespace opsmith::ascend
