#pragma once
#include <map>
#include <string>
#include <vector>

#include "aie/sim/program.h"

// The folder from which libopsmith_ops.so learns its operators: catalog.json, plans/ and kernels/.
// A release keeps it beside the library.
namespace opsmith::runtime {

inline constexpr const char* kLibraryName = "libopsmith_ops.so";

/// Session configuration entries by which opsmith's worker steers the library. A release needs none.
inline constexpr const char* kCatalogEntry = "opsmith.catalog";
inline constexpr const char* kOptionsEntry = "opsmith.options";
/// A file to which each node appends its diagnostics, as one line of JSON with `type` and `diagnostics`.
inline constexpr const char* kFindingsEntry = "opsmith.findings";

/// For SimOptions::counts_file.
inline constexpr const char* kCountsEntry = "opsmith.counts";

/// Each operator's instances, by "domain.op_type".
using Programs = std::map<std::string, std::vector<aie::Program>>;

void write_catalog(const fs::path& folder, const Programs& programs);

/// A program whose plan has not been read yet.
struct CatalogEntry {
  aie::Instance instance;
  fs::path plan;
  std::map<std::string, aie::KernelLibrary> kernels;
};

using Catalog = std::map<std::string, std::vector<CatalogEntry>>;

/// Throws InputError SIM005 if the catalog is damaged or of a later format.
[[nodiscard]] Catalog read_catalog(const fs::path& folder);
[[nodiscard]] aie::Program load_program(const CatalogEntry& entry);

}  // namespace opsmith::runtime
