#include "project/workspace.h"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "base/hash.h"
#include "graph/testing.h"
#include "project/download.h"
#include "project/model_folder.h"

namespace opsmith::project {

TEST_CASE("operators are listed, found with near matches, and never made twice") {
  const TempFolder root;
  write_files(
      root.path(),
      {{"ops/mul/op.yaml", ""}, {"ops/gelu/op.yaml", ""}, {"ops/.tmp/op.yaml", ""}, {"ops/notes/a", ""}});
  const Workspace workspace(root / ".");
  CHECK(workspace.operators() == std::vector<std::string>{"gelu", "mul"});
  CHECK(workspace.require_operator("gelu") == root / "ops/gelu");
  const Diagnostic typo = thrown_by([&] { return workspace.require_operator("gleu"); });
  CHECK((typo.rule == "PRJ002" && graph::mentions(typo, "\"gelu\"")));
  CHECK(thrown_by([&] { workspace.require_new_operator("notes"); }).rule == "PRJ004");
  CHECK_NOTHROW(workspace.require_new_operator("Gelu_2"));
  CHECK(thrown_by([&] { return Workspace(root / "ops/notes/a"); }).rule == "PRJ001");
}

TEST_CASE("a name that is unsafe in C++, Python or a path is refused") {
  for (const char* name : {"", "my-op", "../x", "2fast", "class", "lambda", "all", "op", "a__b", "größe"}) {
    CHECK(thrown_by([&] { check_operator_name(name); }).rule == "PRJ003");
  }
  for (const char* domain : {"", "ai.onnx", "a..b", "my domain"})
    CHECK(thrown_by([&] { check_domain(domain); }).rule == "PRJ003");
}

TEST_CASE("a model file gets its folder only when the caller writes it") {
  const TempFolder root;
  const Workspace workspace(root.path());
  write_files(root.path(), {{"net.onnx", "one"}, {"copy/net.onnx", "one"}, {"other/net.onnx", "two"}});
  const ModelFolder model = resolve_model(workspace, "net.onnx");
  const std::string text = recorded_release(model, {{"batch", 1}}, {{"gelu"}});
  CHECK(model_file(workspace, model) == root / "net.onnx");
  CHECK_FALSE(fs::exists(root / "models"));

  write_file(model.release_file(), text);
  const ReleaseConfig expected{
      .model = fs::path("../../net.onnx"), .dims = {{"batch", 1}}, .operators = {{"gelu"}}};
  for (const char* argument : {"net", "models/net/", "net.onnx", "copy/net.onnx"}) {
    CHECK(resolve_model(workspace, argument).config == expected);
  }
  const ModelFolder namesake = resolve_model(workspace, "other/net.onnx");
  CHECK(model_file(workspace, namesake) == root / "other/net.onnx");
  CHECK(thrown_by([&] { return recorded_release(namesake, {}, {}); }).rule == "PRJ006");

  const Diagnostic typo = thrown_by([&] { return resolve_model(workspace, "nett"); });
  CHECK((typo.rule == "PRJ005" && graph::mentions(typo, "\"net\"")));
  fs::remove(root / "net.onnx");
  CHECK(thrown_by([&] { return model_file(workspace, resolve_model(workspace, "net")); }).rule == "PRJ005");
}

TEST_CASE("a folder under models with one model file needs no release.yaml") {
  const TempFolder root;
  write_files(root.path(), {{"models/vit/model.onnx", "x"}, {"models/vit/vitisai_config.json", "{}"}});
  for (const char* argument : {"vit", "models/vit/model.onnx"}) {
    const ModelFolder model = resolve_model(Workspace(root.path()), argument);
    CHECK(model.name == "vit");
    CHECK(model.config == ReleaseConfig{.model = fs::path("model.onnx")});
    CHECK(vitis_config_file(model) == root / "models/vit/vitisai_config.json");
  }
}

TEST_CASE("a download happens once unless it is damaged, and is kept only with the right checksum") {
  const TempFolder root;
  write_file(root / "hf",
             "#!/bin/sh\n[ $2 = a/b ] || { echo no such repository; exit 1; }\nprintf weights > \"$5/$3\"\n");
  fs::permissions(root / "hf", fs::perms::owner_all);
  int downloads = 0;
  const auto fetch = [&](const std::string& repo, const std::string& contents) {
    return download({repo, "m.onnx", sha256(contents)}, root / "downloads", root / "hf",
                    [&](const std::string&) { ++downloads; });
  };
  CHECK(read_file(fetch("a/b", "weights")) == "weights");
  CHECK(read_file(fetch("a/b", "weights")) == "weights");
  CHECK(downloads == 1);
  write_file(fetch("a/b", "weights"), "weights");
  CHECK((read_file(fetch("a/b", "weights")) == "weights" && downloads == 1));
  write_file(fetch("a/b", "weights"), "damage");
  CHECK((read_file(fetch("a/b", "weights")) == "weights" && downloads == 2));
  CHECK(thrown_by([&] { return fetch("a/b", "other"); }).rule == "PRJ008");
  CHECK_FALSE(fs::exists(root / "downloads" / sha256("other")));
  const Diagnostic failure = thrown_by([&] { return fetch("a/c", "other"); });
  CHECK((failure.rule == "PRJ007" && graph::mentions(failure, "no such repository")));
}

TEST_CASE("the hub's client gets its token and its settings, and no other secret") {
  const TempFolder root;
  write_file(root / "hf",
             "#!/bin/sh\necho \"$HF_TOKEN $HF_HOME $https_proxy $SSL_CERT_FILE [$BOARD_PASSWORD]\"\n");
  fs::permissions(root / "hf", fs::perms::owner_all);
  for (const char* name : {"HF_TOKEN", "HF_HOME", "https_proxy", "SSL_CERT_FILE", "BOARD_PASSWORD"})
    setenv(name, name, 1);
  const Diagnostic failure =
      thrown_by([&] { return download({"a/b", "m.onnx", sha256("")}, root / "downloads", root / "hf", {}); });
  CHECK(graph::mentions(failure, "HF_TOKEN HF_HOME https_proxy SSL_CERT_FILE []"));
}

}  // namespace opsmith::project
