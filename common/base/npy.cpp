#include "base/npy.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <regex>

#include "base/diagnostic.h"
#include "base/tensor_limits.h"
#include "base/text.h"

namespace opsmith {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

const std::map<std::string, DType> kNpyCodes{
    {"f2", DType::Float16}, {"f4", DType::Float32}, {"f8", DType::Float64}, {"b1", DType::Bool},
    {"i1", DType::Int8},    {"i2", DType::Int16},   {"i4", DType::Int32},   {"i8", DType::Int64},
    {"u1", DType::UInt8},   {"u2", DType::UInt16},  {"u4", DType::UInt32},  {"u8", DType::UInt64},
};

struct NpyHeader {
  TensorType type;
  bool big_endian = false;
  bool column_major = false;
};

InputError bad_npy(const std::string& where, std::string what) {
  return InputError({.rule = "IO004",
                     .where = where,
                     .what = std::move(what),
                     .fix = "save a numeric array with numpy.save or numpy.savez"});
}

NpyHeader parse_header(const std::string& text, const std::string& where) {
  static const std::regex descr(R"('descr':\s{0,8}'([<>|=])(\w{1,16})')");
  static const std::regex shape(R"('shape':\s{0,8}\(([\d, L]{0,512})\))");
  static const std::regex column_major(R"('fortran_order':\s{0,8}True)");
  std::smatch type_match;
  std::smatch shape_match;
  if (!std::regex_search(text, type_match, descr) || !std::regex_search(text, shape_match, shape)) {
    throw bad_npy(where, "its header does not describe a plain array");
  }
  const auto code = kNpyCodes.find(type_match[2]);
  if (code == kNpyCodes.end()) {
    throw bad_npy(where, sformat("its element type {} is not a real number type", quote(type_match.str(2))));
  }
  NpyHeader header{.type = {.dtype = code->second},
                   .big_endian = type_match[1] == ">",
                   .column_major = std::regex_search(text, column_major)};
  for (const std::string& piece : split(shape_match.str(1), ',')) {
    const std::string digits = trim(piece);
    if (digits.empty()) continue;
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), extent);
    // Python 2 wrote an L after a long.
    if (const std::string_view rest(end); !rest.empty() && rest != "L")
      throw bad_npy(where, "its shape is not a list of numbers");
    if (error != std::errc{}) throw bad_npy(where, "its shape is too large");
    header.type.shape.push_back(extent);
  }
  require_describable(header.type.shape, where);
  return header;
}

Tensor to_row_major(const Tensor& stored) {
  const Shape& shape = stored.type.shape;
  const std::int64_t width = size_of(stored.type.dtype);
  Tensor result = zeros(stored.type);
  for (std::int64_t index = 0; index < element_count(shape); ++index) {
    const Shape coordinates = coordinates_of(index, shape);
    std::int64_t source = 0;
    for (std::size_t axis = shape.size(); axis-- > 0;) source = source * shape[axis] + coordinates[axis];
    std::memcpy(&result.bytes[index * width], &stored.bytes[source * width], width);
  }
  return result;
}

}  // namespace

Tensor parse_npy(std::string_view bytes, const std::string& where) {
  if (!bytes.starts_with(kNpyMagic) || bytes.size() < 12) throw bad_npy(where, "this is not an npy file");
  const std::size_t length_bytes = bytes[kNpyMagic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], length_bytes);
  bytes.remove_prefix(8 + length_bytes);
  if (length > bytes.size()) throw bad_npy(where, "the file ends inside its header");
  const NpyHeader header = parse_header(std::string(bytes.substr(0, length)), where);
  bytes.remove_prefix(length);
  if (std::ssize(bytes) < byte_count(header.type)) {
    throw bad_npy(where, sformat("the file is cut short: {} needs {} B and it holds {} B",
                                 to_text(header.type), byte_count(header.type), bytes.size()));
  }

  const auto* data = reinterpret_cast<const std::byte*>(bytes.data());
  Tensor tensor{header.type, {data, data + byte_count(header.type)}};
  if (header.big_endian) {
    const std::int64_t width = size_of(header.type.dtype);
    for (auto at = tensor.bytes.begin(); at != tensor.bytes.end(); at += width) std::reverse(at, at + width);
  }
  if (header.column_major) return to_row_major(tensor);
  return tensor;
}

std::string serialize_npy(const Tensor& tensor) {
  if (tensor.type.dtype == DType::BFloat16) return serialize_npy(cast(tensor, DType::Float32));
  const auto code = std::ranges::find(kNpyCodes, tensor.type.dtype, [](auto& entry) { return entry.second; });
  const Shape& shape = tensor.type.shape;
  std::string header = sformat("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", code->first,
                               join(shape), shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 B; 10 B precede the header and a newline ends it.
  header.append(63 - (header.size() + 10) % 64, ' ').append("\n");
  std::string bytes(kNpyMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes.append(reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size());
  return bytes;
}

}  // namespace opsmith
