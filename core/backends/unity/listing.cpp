#include "core/backends/unity/listing.h"

#include <fmt/format.h>

#include "core/backends/unity/tables_api.h"
#include "core/documents/snapshot_document.h"
#include "core/model/properties.h"
#include "core/model/type_parser.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string listed_type(Json type) {
  const auto field = [](Json each) {
    const Json comment = each["metadata"]["comment"];
    return fmt::format("{}: {}{}{}", backticked(each["name"].text()), listed_type(each["type"]),
                       each["nullable"].text() == "false" ? " NOT NULL" : "",
                       comment.text().empty() ? "" : " COMMENT " + sql_literal(comment.text()));
  };
  const std::string_view kind = type["type"].text();
  if (kind == "struct") return "STRUCT<" + join(type["fields"], ", ", field) + ">";
  if (kind == "array") return "ARRAY<" + listed_type(type["elementType"]) + ">";
  if (kind == "map")
    return "MAP<" + listed_type(type["keyType"]) + "," + listed_type(type["valueType"]) + ">";
  return std::string(type.text());
}

/// Only `type_text` has the length of a `VARCHAR`, and only `type_json` what a struct's fields allow.
Column listed_column(Json entry) {
  const std::string_view text = entry["type_text"].text();
  const bool has_struct = has_text(lowercase(text), "struct<");
  const ParsedType parsed = parse_type(
      has_struct ? listed_type(JsonDocument(entry["type_json"].text()).root()["type"]) : std::string(text));
  if (!parsed.error.empty() || (has_struct && has_text(lowercase(text), "char(")) ||
      entry["nullable"].missing() || entry["mask"].given())
    throw SyntaxError("a column is not shown whole");
  return {{Identifier(std::string(entry["name"].text())), parsed.type, entry["nullable"].text() != "false",
           std::string(entry["comment"].text())}};
}

ObservedTable outlined_table(const ObjectId& name, Json entry) {
  ObservedTable table(name);
  for (const Json property : entry["properties"])
    table.properties.set(property.key(), std::string(property.text()));
  return table;
}

ObservedTable listed_table(const ObjectId& name, Json entry) {
  ObservedTable table = outlined_table(name, entry);
  table.comment = entry["comment"].text();
  table.type = entry["table_type"].text();
  table.provider = lowercase(entry["data_source_format"].text());
  table.is_listed = true;
  std::map<std::int64_t, Identifier> partitions;
  for (const Json column : entry["columns"]) {
    table.columns.push_back(listed_column(column));
    if (const auto place = parse_integer(column["partition_index"].text()))
      partitions[*place] = table.columns.back().name;
  }
  for (const auto& partition : partitions) table.partitioned_by.push_back(partition.second);
  lift_from_properties(table);
  return table;
}

/// The protocol says what else a table can have.
bool is_shown_whole(const ObservedTable& table, Json entry) {
  constexpr std::string_view kUnlistedFeatures[] = {"clustering", "liquid", "collations"};
  return table.type == kManagedTable && is_manageable(table) && !table.columns.empty() &&
         !entry["row_filter"].given() && table.properties.has(kMinWriterVersion) &&
         table.clustering.empty() && !table.properties.has(kClusteringColumns) &&
         std::ranges::none_of(kUnlistedFeatures, [&](std::string_view feature) {
           return has_feature(table.properties, feature);
         });
}

}  // namespace

Listing::Entries Listing::fetch(const SchemaName& where) {
  const std::string path =
      fmt::format("/api/2.1/unity-catalog/tables?catalog_name={}&schema_name={}&max_results=0",
                  url_encoded(where.catalog), url_encoded(where.schema));
  Entries entries;
  // A page can be empty and not be the last.
  std::set<std::string> seen;
  for (std::string token; seen.insert(token).second;) {
    const Request request{.text = token.empty() ? path : path + "&page_token=" + url_encoded(token),
                          .kind = Request::Kind::Rest};
    const Json page = pages_.emplace_back(answers_.get(request).text()).root();
    for (const Json entry : page["tables"]) entries[lowercase(entry["name"].text())] = entry;
    token = page["next_page_token"].text();
  }
  return entries;
}

const Json* Listing::entry_of(const ObjectId& name) {
  const auto [schema, is_new] = schemas_.try_emplace(name.full_schema());
  std::optional<Entries>& entries = schema->second;
  try {
    if (const auto fault = is_new ? fault_of([&] { entries = fetch(SchemaName::of(name)); }) : std::nullopt) {
      entries.emplace();
      if (!fault->stopped && !fault->type.starts_with("SCHEMA_")) trouble = fault->type;
    }
  } catch (const SyntaxError&) {
    entries.emplace();
  }
  if (!entries) throw Pending();
  return entries->contains(name.own) ? &entries->at(name.own) : nullptr;
}

std::optional<ObservedTable> Listing::outline(const ObjectId& name) {
  const Json* entry = entry_of(name);
  return entry == nullptr ? std::nullopt : std::optional(outlined_table(name, *entry));
}

std::optional<ObservedTable> Listing::table(const ObjectId& name) {
  const Json* entry = entry_of(name);
  if (entry == nullptr) return std::nullopt;
  try {
    ObservedTable table = listed_table(name, *entry);
    return is_shown_whole(table, *entry) ? std::optional(std::move(table)) : std::nullopt;
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

}  // namespace delta_engine
