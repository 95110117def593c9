#pragma once
#include <pybind11/pybind11.h>

#include <cmath>
#include <string>

#include "aie/plan/builder.h"
#include "base/diagnostic.h"
#include "base/text.h"

// How tensor_expr.cpp reads the values that a tiler passes.
namespace opsmith::aie::python {

namespace py = pybind11;

[[noreturn]] inline void break_rule(const char* rule, const std::string& what, const std::string& fix) {
  throw CheckError({.rule = rule, .what = what, .fix = fix});
}

inline std::string shown(py::handle value) {
  return py::repr(value);
}

/// "file:line" of the Python code that is calling us.
inline std::string caller() {
  PyFrameObject* frame = PyEval_GetFrame();
  const auto code = py::reinterpret_steal<py::object>(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  // A path need not be UTF-8.
  const py::object file = code.attr("co_filename").attr("encode")("utf-8", "replace");
  return sformat("{}:{}", file.cast<std::string>(), PyFrame_GetLineNumber(frame));
}

/// An integer, or a float that holds one: tilers often compute counts with `/`.
inline std::int64_t whole(py::handle value, const char* rule = "AIE002") {
  if (PyIndex_Check(value.ptr()) || PyFloat_Check(value.ptr())) {
    const double number = PyFloat_AsDouble(value.ptr());
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    if (number == std::floor(number) && std::abs(number) <= 0x1p53) return static_cast<std::int64_t>(number);
  }
  break_rule(rule, sformat("{} is not a whole number below 2^53", shown(value)),
             "pass an integer; use // to divide");
}

inline std::int64_t positive(py::handle value, const char* rule) {
  const std::int64_t number = whole(value, rule);
  if (number < 1) break_rule(rule, sformat("a count of {} is not possible", number), "pass 1 or more");
  return number;
}

inline bool is_list(py::handle value) {
  return py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value);
}

inline Shape wholes(py::handle values, const char* rule = "AIE002") {
  Shape numbers;
  for (const py::handle value : values) numbers.push_back(whole(value, rule));
  return numbers;
}

template <typename T>
T expect(py::handle value, const char* kind) {
  if (!py::isinstance<T>(value)) throw py::type_error(sformat("expected {}, not {}", kind, shown(value)));
  return value.cast<T>();
}

template <typename Items, typename Convert = std::identity>
py::list to_list(const Items& items, Convert convert = {}) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

inline Side side_from(py::handle value) {
  if (!is_list(value)) return {.views = {expect<Expression>(value, "a TensorExpr")}};
  Side side{.is_list = true};
  for (const py::handle item : value) {
    if (is_list(item)) break_rule("AIE004", "a list of views holds another list", "pass one flat list");
    side.views.push_back(expect<Expression>(item, "a TensorExpr"));
  }
  return side;
}

/// The ranges of `view[key]`.
inline std::map<std::int64_t, Range> ranges_from_subscript(const View& view, const py::object& key) {
  const Shape shape = shape_of(view.pattern);
  std::map<std::int64_t, Range> ranges;
  for (const py::handle item :
       py::isinstance<py::tuple>(key) ? py::tuple(key) : py::tuple(py::make_tuple(key))) {
    const std::int64_t axis = std::ssize(ranges);
    if (!py::isinstance<py::slice>(item)) {
      ranges[axis] = {.offset = whole(item)};
      continue;
    }
    const auto bound = [&](const char* name, std::int64_t otherwise) {
      return item.attr(name).is_none() ? otherwise : whole(item.attr(name));
    };
    if (bound("step", 1) != 1) break_rule("AIE002", "a range of a view has a step", "use Tile with a stride");
    const std::int64_t start = bound("start", 0);
    const std::int64_t stop = bound("stop", axis < std::ssize(shape) ? shape[axis] : 0);
    ranges[axis] = {.offset = start, .length = stop - start, .keeps_dimension = true};
  }
  return ranges;
}

}  // namespace opsmith::aie::python
