#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "core/access/query_parts.h"
#include "core/access/worlds.h"

namespace delta_engine {

/// Something that stands between a reader and a value. What it lets through is never worked out: two are the
/// same, or nothing is known of them.
struct Curb {
  enum class Kind : std::uint8_t { Mask, Filter, Condition, Expression };

  /// The table that has it, or the view or function whose SQL it is.
  Place owner;
  Kind kind;
  std::string text;
  /// It lies on only some of the ways to the value.
  bool is_partial = false;

  auto operator<=>(const Curb&) const = default;
};
using Curbs = std::set<Curb>;

/// A table's column, by its origin: see `Version`.
struct Value {
  Place table;
  std::string column;

  bool is_new() const { return column.starts_with('+'); }
  auto operator<=>(const Value&) const = default;
};
using Values = std::map<Value, Curbs>;

/// Whether `values` show this one with no curb that it lacks.
bool allows(const Values& values, const Values::value_type& shown);

/// One of the things that let somebody read an object.
struct Pass {
  /// `Unseen` stands for what the catalog grants on a schema, and for views that are not known.
  enum class Kind : std::uint8_t { Read, UseSchema, UseCatalog, Unread, Unseen };

  Kind kind;
  /// A principal in lower case, or for the last two kinds an object.
  std::string holder;

  auto operator<=>(const Pass&) const = default;
};
using Passes = std::set<Pass>;

/// Who can read what through each object, in each world.
class Sight {
 public:
  explicit Sight(const Estate& estate) : worlds(estate) {}

  const Values& values(World world, Place door);
  Passes passes(World world, Place door);
  /// Whether it has a mask before the run, or is to have one.
  bool is_secret(const Value& value);
  void set(World world, Place place, Version version);

  /// The object, what lies in it, and all that shows what those show or is guarded by them.
  std::vector<Place> doors_on(Place place) const;

  Worlds worlds;

 private:
  /// By the name under which an object gives them. The empty name stands for any.
  using Columns = std::map<std::string, Values>;
  struct Shown {
    Columns columns;
    Values all;
  };

  const Shown& shown(World world, Place place);
  Columns of_table(World world, Place place, const ObservedTable& table);
  Columns of_sql(World world, Place place, const Observed& object);
  Columns of_unknown(World world);
  Curbs curbs_of(World world, Place owner, Curb::Kind kind, const Tokens& tokens);
  void add_definitions(World world, const ObjectId& name, Curb::Kind kind, Curbs& curbs);
  std::string text_of(const Tokens& tokens) const;

  std::array<std::map<Place, Shown>, 3> shown_;
  std::map<Place, std::set<std::string>> secrets_;
  int depth_ = 0;
};

}  // namespace delta_engine
