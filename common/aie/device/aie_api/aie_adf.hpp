#pragma once
#include "adf.h"
#include "aie_api/aie.hpp"

// Iterators over a kernel's buffers.
namespace aie {

template <unsigned N, aie_dm_resource Bank = aie_dm_resource::none, typename T, typename Config,
          bool IsOutput>
auto begin_vector(const detail::Port<T, Config, IsOutput>& buffer) {
  return begin_vector<N, Bank>(buffer.data());
}

template <unsigned N, aie_dm_resource Bank = aie_dm_resource::none, typename T, typename Config,
          bool IsOutput>
auto cbegin_vector(const detail::Port<T, Config, IsOutput>& buffer) {
  return cbegin_vector<N, Bank>(buffer.data());
}

template <unsigned N, aie_dm_resource Bank = aie_dm_resource::none, typename T, typename Config,
          bool IsOutput>
auto begin_restrict_vector(const detail::Port<T, Config, IsOutput>& buffer) {
  return begin_restrict_vector<N, Bank>(buffer.data());
}

template <unsigned N, aie_dm_resource Bank = aie_dm_resource::none, typename T, typename Config,
          bool IsOutput>
auto cbegin_restrict_vector(const detail::Port<T, Config, IsOutput>& buffer) {
  return cbegin_restrict_vector<N, Bank>(buffer.data());
}

template <typename T, typename Config, bool IsOutput>
T* begin(const detail::Port<T, Config, IsOutput>& buffer) {
  return buffer.data();
}

template <typename T, typename Config, bool IsOutput>
const T* cbegin(const detail::Port<T, Config, IsOutput>& buffer) {
  return buffer.data();
}

}  // namespace aie
