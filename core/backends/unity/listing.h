#pragma once

#include <deque>
#include <map>

#include "core/backends/catalog_reader.h"

namespace delta_engine {

/// Unity Catalog's listing of a schema's tables. It is a copy of what Delta's logs say, and can lag.
class Listing {
 public:
  explicit Listing(Answers& answers) : answers_(answers) {}

  /// Without tags and keys. Nothing if the table is not listed, or may have more than a listing shows. Throws
  /// `Pending`.
  std::optional<ObservedTable> table(const ObjectId& name);
  /// Only its properties.
  std::optional<ObservedTable> outline(const ObjectId& name);

  /// Why a schema could not be listed, or nothing.
  std::string trouble;

 private:
  using Entries = std::map<std::string, Json>;

  Entries fetch(const SchemaName& where);
  const Json* entry_of(const ObjectId& name);

  Answers& answers_;
  std::deque<JsonDocument> pages_;
  /// Without a value while a page is still to come.
  std::map<std::string, std::optional<Entries>> schemas_;
};

}  // namespace delta_engine
