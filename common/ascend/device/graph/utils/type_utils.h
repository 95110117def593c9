#pragma once
#include "graph/types.h"

namespace ge {

struct TypeUtils {
  static bool GetDataTypeLength(DataType type, uint32_t& bytes) {
    if (type == DT_UNDEFINED) return false;
    bytes = GetSizeByDataType(type);
    return true;
  }
};

}  // namespace ge
