#include "core/backends/impact_reader.h"

#include <fmt/format.h>

#include "core/model/query.h"
#include "core/text/sql_tokens.h"

namespace delta_engine {
namespace {

constexpr std::size_t kMostNamed = 10;

std::string first_of(Strings names) {
  const std::size_t total = names.size();
  names.resize(std::min(total, kMostNamed));
  return join(names) + (total > kMostNamed ? fmt::format(" and {} more", total - kMostNamed) : "");
}

std::string size_in_words(std::int64_t bytes) {
  constexpr std::string_view kUnits[] = {"kB", "MB", "GB", "TB", "PB"};
  if (bytes < 1000) return counted(static_cast<std::size_t>(bytes), "byte");
  std::size_t unit = 0;
  for (; bytes >= 1'000'000 && unit + 1 < std::size(kUnits); bytes /= 1000) ++unit;
  return fmt::format("{}.{} {}", bytes / 1000, bytes % 1000 / 100, kUnits[unit]);
}

bool depends_on(const Definition& view, const ObjectId& source, const Identifier& column) {
  if (!query_fault(view.query).empty()) return false;
  const Query query(view.query);
  if (!contains(query.objects(), source) && !contains(query.partly_named(view.name), source)) return false;
  return column.empty() || query.has_star() || query.names_column(source, column);
}

class ImpactReader {
 public:
  ImpactReader(CatalogReader* reader, Answers& answers, const Snapshot& snapshot, bool offline)
      : reader_(reader), answers_(answers), is_whole_(snapshot.is_whole() && !offline) {
    for (const auto& [key, object] : snapshot.objects) {
      if (const auto* view = object.as<View>()) known_.push_back({object->name, view->query});
    }
  }

  void add_size(Impact& impact) {
    const Request detail{"DESCRIBE DETAIL " + impact.live.sql(), {"sizeinbytes"}};
    if (reader_ != nullptr) fault_of([&] { impact.size_bytes = parse_integer(answers_.cell(detail)); });
    impact.lines.push_back(
        "Size of the table: " + (impact.size_bytes ? size_in_words(*impact.size_bytes) : "not known") + ".");
  }

  /// A view on a broken view breaks too.
  void add_views(Impact& impact) {
    std::vector<ObjectId> sources{impact.live};
    bool searched = reader_ != nullptr || is_whole_;
    std::set<std::string> hidden;
    Together together;
    for (std::size_t at = 0; at < sources.size(); ++at) {
      const ObjectId source = sources[at];
      std::vector<Definition> found;
      if (reader_ != nullptr)
        together.run([&] {
          searched =
              !fault_of([&] { found = reader_->definitions_naming(source, NameForm::Relation); }) && searched;
        });
      for (const Definition& view : found) {
        if (view.query.empty()) hidden.insert(view.name.full());
      }
      for (const auto* views : {&found, &known_}) {
        for (const Definition& view : *views) {
          if (!contains(sources, view.name) &&
              depends_on(view, source, at == 0 ? impact.column : Identifier()))
            sources.push_back(view.name);
        }
      }
    }
    together.finish();
    Strings names;
    for (const ObjectId& view : std::span(sources).subspan(1)) names.push_back(view.full());
    sort_by(names);
    if (searched || !names.empty()) impact.views = names;
    const std::string_view none =
        searched ? "none among those whose SQL you can see" : "not known, as the catalog was not searched";
    impact.lines.push_back(fmt::format("Views that depend on it: {}{}.",
                                       names.empty() ? none : first_of(names),
                                       searched || names.empty() ? "" : "; others are not known"));
    if (!hidden.empty())
      impact.lines.push_back(
          fmt::format("Views that were not searched, as only their owners see their SQL: {}.",
                      first_of({hidden.begin(), hidden.end()})));
  }

  void add_readers(Impact& impact) {
    std::vector<Reader> readers;
    bool of_table = impact.column.empty();
    const auto fault = fault_of([&] {
      if (reader_ == nullptr) return;
      // Lineage has a column only where it could infer one.
      if (!of_table) fault_of([&] { readers = reader_->readers_of(impact.live, impact.column); });
      of_table = readers.empty();
      if (of_table) readers = reader_->readers_of(impact.live, {});
    });
    if (readers.empty()) {
      impact.lines.push_back(
          "Recent readers: not known, as " +
          (fault ? "lineage cannot be read (" + fault->type + ")."
                 : std::string(reader_ == nullptr ? "no lineage was read." : "lineage has no record.")));
      return;
    }
    Strings names;
    for (const Reader& each : readers)
      names.push_back(fmt::format("{} {} (last {})", each.kind, each.name, each.last_read));
    impact.lines.push_back(fmt::format("Read {} in the last 30 days: {}.",
                                       of_table ? "this table" : "this column", first_of(names)));
    impact.readers = std::move(readers);
  }

 private:
  CatalogReader* reader_;
  Answers& answers_;
  bool is_whole_;
  std::vector<Definition> known_;
};

}  // namespace

void read_impact(std::vector<Impact>& impacts, CatalogReader* reader, Answers& answers,
                 const Snapshot& snapshot, bool offline) {
  ImpactReader finder(reader, answers, snapshot, offline);
  Together together;
  for (Impact& impact : impacts) {
    if (impact.is_about_size) {
      together.run([&] { finder.add_size(impact); });
    } else {
      together.run([&] { finder.add_views(impact); });
      together.run([&] { finder.add_readers(impact); });
    }
  }
}

}  // namespace delta_engine
