#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/model/names.h"
#include "core/text/strings.h"

namespace delta_engine {

/// Worst first.
enum class HazardCode : std::uint8_t {
  DataLoss,
  BreaksReaders,
  ProtocolUpgrade,
  ShorterRetention,
  TagRemoved,
  KeyDropped,
  KeyGap,
  FullScan,
  Reclustering,
};

inline constexpr std::string_view kHazardNames[] = {
    "data-loss",   "breaks-readers", "protocol-upgrade", "shorter-retention", "tag-removed",
    "key-dropped", "key-gap",        "full-scan",        "reclustering",
};

struct PlanOptions {
  /// Off, plans are the Python package's: a statement an action, and keys in place are judged like new ones.
  bool batch = true;
  std::vector<HazardCode> allow;
  std::vector<HazardCode> block;
  Selection select;
  bool unmanaged = false;
  /// The snapshot was assumed from base declarations, so it says nothing about undeclared tables.
  bool offline = false;

  bool blocks(HazardCode code) const {
    return (code == HazardCode::DataLoss || contains(block, code)) && !contains(allow, code);
  }
};

}  // namespace delta_engine
