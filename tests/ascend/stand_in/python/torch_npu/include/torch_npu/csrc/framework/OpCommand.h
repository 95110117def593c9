#pragma once
#include <ATen/ATen.h>

#include <string>

namespace at_npu::native {

struct OpCommand {
  static void RunOpApi(const std::string& name, const std::function<int()>& launch) {
    TORCH_CHECK(launch() == 0, name + " failed");
  }
};

}  // namespace at_npu::native
