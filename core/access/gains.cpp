#include "core/access/gains.h"

#include <fmt/format.h>

#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string mask_remark(Sight& sight, const Value& value, bool is_masked) {
  if (!is_masked) return sight.is_secret(value) ? " in clear" : "";
  const Values& before = sight.values(World::Before, value.table);
  const Curbs& now = sight.values(World::Now, value.table).at(value);
  const auto is_lost = [&](const Curb& curb) { return curb.kind == Curb::Kind::Mask && !now.contains(curb); };
  return before.contains(value) && std::ranges::any_of(before.at(value), is_lost) ? " under a changed mask"
                                                                                  : " masked";
}

/// `some rows of dev.silver.people (id, ssn masked)`
std::string in_words(Sight& sight, const std::vector<const Values::value_type*>& shown) {
  std::map<Place, std::pair<Strings, bool>> tables;
  for (const auto* each : shown) {
    const auto& [value, curbs] = *each;
    const auto has = [&](Curb::Kind kind) {
      return std::ranges::any_of(curbs,
                                 [&](const Curb& curb) { return curb.kind == kind && !curb.is_partial; });
    };
    // It is told by the name that it has after the run.
    const auto& origins = sight.worlds.version(World::Now, value.table).origins;
    const auto renamed =
        std::ranges::find(origins, value.column, [](const auto& entry) { return entry.second; });
    auto& [columns, has_all_rows] = tables[value.table];
    columns.push_back((renamed == origins.end() ? value.column : renamed->first) +
                      mask_remark(sight, value, has(Curb::Kind::Mask)));
    has_all_rows = has_all_rows || !(has(Curb::Kind::Filter) || has(Curb::Kind::Condition));
  }
  return shortened(join(tables, "; ",
                        [&](const auto& table) {
                          return fmt::format("{} rows of {} ({})", table.second.second ? "all" : "some",
                                             sight.worlds[table.first].name.full(),
                                             shortened(join(table.second.first), 200));
                        }),
                   600);
}

}  // namespace

std::vector<Gain> gains_through(Sight& sight, const std::set<Place>& doors) {
  std::vector<Gain> gains;
  for (const Place door : doors) {
    if (door == sight.worlds.unknown() || !sight.worlds[door].name.is_in_schema()) continue;
    std::vector<const Values::value_type*> all, more;
    for (const auto& shown : sight.values(World::Now, door)) {
      all.push_back(&shown);
      if (!allows(sight.values(World::Before, door), shown)) more.push_back(&shown);
    }
    if (all.empty()) continue;
    const Passes before = sight.passes(World::Before, door);
    const Passes now = sight.passes(World::Now, door);
    const Observed* live = sight.worlds[door].live;
    Strings newcomers, readers;
    for (const Pass& pass : now) {
      const auto comes_in = [&](Pass::Kind by) {
        return !before.contains({by, pass.holder}) && now.contains({by, pass.holder});
      };
      if (pass.kind == Pass::Kind::Read && (live == nullptr || (*live)->owner.key() != pass.holder))
        (before.contains(pass) && !comes_in(Pass::Kind::UseSchema) && !comes_in(Pass::Kind::UseCatalog)
             ? readers
             : newcomers)
            .push_back(pass.holder);
    }
    const std::string name = sight.worlds[door].name.full();
    if (!newcomers.empty()) gains.push_back({std::move(newcomers), name, in_words(sight, all)});
    if (!readers.empty() && !more.empty()) gains.push_back({std::move(readers), name, in_words(sight, more)});
  }
  return gains;
}

}  // namespace delta_engine
