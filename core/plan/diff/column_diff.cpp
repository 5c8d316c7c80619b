#include "core/plan/diff/column_diff.h"

#include <utility>

#include "core/model/facts.h"
#include "core/plan/diff/access_diff.h"
#include "core/plan/diff/definition_diff.h"
#include "core/plan/diff/field_matching.h"
#include "core/plan/notes.h"
#include "core/plan/rows/conversion.h"

namespace delta_engine {
namespace {

std::string identity_clause(const Column& column) { return column.identity ? column.identity->sql() : ""; }

/// `name` is what the field is to be called.
Existing inside(Existing holder, const Identifier& name, const Field& field) {
  const TypeKind kind = std::exchange(holder.field, &field)->type.kind;
  holder.path.push_back(name);
  holder.observed_path.push_back(field.name);
  holder.in_collection = holder.in_collection || kind != TypeKind::Struct;
  holder.in_map_key = holder.in_map_key || (kind == TypeKind::Map && field.name.key() == "key");
  return holder;
}

/// Where a comparison stands. Paths are only built for the few places that differ.
struct Place {
  const Place* parent;
  const Field& desired;
  const Field& observed;
  const Column& desired_column;
  const Column& observed_column;

  Existing existing() const {
    if (parent != nullptr) return inside(parent->existing(), desired.name, observed);
    return {{desired.name}, {observed.name}, &observed, &observed_column};
  }
};

class ColumnDiff {
 public:
  explicit ColumnDiff(TableDrift& drift) : drift_(drift) {}

  void run() {
    const Matching<Column> matching = match_columns(drift_.desired.columns, drift_.observed.columns);
    for (const auto& pair : matching.pairs) check_name(pair);
    for (const auto& pair : matching.pairs) {
      if (pair.observed == nullptr) add_column(*pair.desired);
    }
    for (const Column* column : matching.undeclared) drop_column(*column);
    for (const auto& pair : matching.pairs) {
      if (pair.observed != nullptr) compare_columns(*pair.desired, *pair.observed);
    }
    if (!limited_.empty())
      drift_.warnings.push_back(
          "What is declared as string has a length in the table, and longer text is refused: " +
          shortened(join(limited_), 1000) +
          ". Declare the type that it has, or lift the limit with convert and the column's name.");
  }

 private:
  void act(Action action) { drift_.actions.push_back(std::move(action)); }
  void find(Obstacle obstacle) { drift_.obstacles.push_back(std::move(obstacle)); }

  static bool same_optional_expression(const Boxed<std::string>& a, const Boxed<std::string>& b) {
    return a && b ? same_expression(*a, *b) : a == b;
  }

  /// A column's note goes by its name, and a name that is taken over must not keep another's.
  void carry_generation_note(const Identifier& from, const Identifier& to) {
    const TextMap& properties = drift_.observed.properties;
    const std::string* note = properties.find(generation_note(from));
    if (note == nullptr && !properties.has(generation_note(to))) return;
    leave_note(drift_, {generation_note(to), note == nullptr ? std::nullopt : std::optional(*note),
                        Note::When::First});
  }

  void check_name(const Matching<Column>::Pair& pair) {
    const Column& desired = *pair.desired;
    if (pair.renames()) act(RenameColumn{{{desired.name}, {pair.former->name}, pair.former, pair.former}});
    if (pair.renames()) carry_generation_note(pair.former->name, desired.name);
    if (pair.conflicts()) find(RenameConflict{{pair.former->name}, desired.name});
    const auto check_spelling = [&](const Identifier& declared, const Column* observed) {
      if (observed != nullptr && observed->name.text() != declared.text())
        find(Misspelling{declared, observed->name});
    };
    if (!pair.renames()) check_spelling(desired.name, pair.observed);
    if (desired.renamed_from) check_spelling(*desired.renamed_from, pair.former);
  }

  void add_column(const Column& column) {
    // Nothing is known of the columns of a table that is only assumed.
    if (!column.type.is_known() && drift_.observed.unread.has(Lookup::Definition)) {
      diff_annotations(drift_, column, Column(), false);
      return diff_policy(drift_, column.name, column.mask, {});
    }
    act(AddColumn{.path = {column.name}, .field = &column, .mask = column.mask.operator->()});
    if (column.backfill) act(FillColumn{&column, nullptr, false, true});
    for (const auto& [key, value] : column.tags) act(SetColumnTag{{key, value}, column.name});
    // Delta refuses a default in ADD COLUMN.
    if (column.default_value) act(SetColumnDefault{column.name, *column.default_value, nullptr});
    compare_identity(column, Column{});
    compare_expression(column, Column{});
  }

  void drop_column(const Column& column) {
    for (const auto& tag : column.tags) act(UnsetColumnTag{column.name, tag.key, true});
    act(DropColumn{{{column.name}, {column.name}, &column, &column}});
  }

  void compare_columns(const Column& desired, const Column& observed) {
    const Place place{nullptr, desired, observed, desired, observed};
    converting_ = converts(drift_.desired, drift_.observed, desired, observed);
    for (const ColumnFact fact : kEvery<ColumnFact>) compare_fact(fact, place);
    const bool backfills =
        desired.backfill && (desired.awaits_fill || (observed.nullable && !desired.nullable));
    if (converting_ || backfills) act(FillColumn{&desired, &observed, converting_, backfills});
  }

  void compare_fact(ColumnFact fact, const Place& place) {
    const Column& desired = place.desired_column;
    const Column& observed = place.observed_column;
    const bool unread = drift_.observed.unread.has(Lookup::Expressions);
    switch (fact) {
      case ColumnFact::Type:
        return compare_type(place);
      case ColumnFact::Comment:
        return compare_comment(place);
      case ColumnFact::Tags:
        return compare_tags(desired, observed);
      case ColumnFact::Identity:
        if (!unread || observed.identity) compare_identity(desired, observed);
        return;
      case ColumnFact::Generated:
        if (!unread || observed.generated) compare_expression(desired, observed);
        return;
      case ColumnFact::Default:
        if (!unread || observed.default_value) compare_default(place);
        return;
      case ColumnFact::Mask:
        if (desired.states(ColumnFact::Mask)) {
          diff_policy(drift_, desired.name, desired.mask, observed.mask);
        } else if (!desired.ignores_mask) {
          find_undeclared_policy(drift_, desired.name, observed.mask);
        }
        return;
    }
  }

  void compare_tags(const Column& desired, const Column& observed) {
    if (!desired.states(ColumnFact::Tags) && drift_.desired.is_partial) return;
    TagChanges tags = diff_tags(drift_, desired.tags, observed.tags);
    for (Assignment& tag : tags.set) act(SetColumnTag{std::move(tag), desired.name});
    for (std::string& key : tags.unset) act(UnsetColumnTag{desired.name, std::move(key)});
  }

  void compare_default(const Place& place) {
    const Boxed<std::string>& wanted = place.desired_column.default_value;
    if (!place.desired_column.states(ColumnFact::Default) ||
        same_optional_expression(wanted, place.observed_column.default_value))
      return;
    if (wanted) {
      act(SetColumnDefault{place.desired.name, *wanted, &place.observed_column});
    } else {
      act(DropColumnDefault{place.existing()});
    }
  }

  void compare_identity(const Column& desired, const Column& observed) {
    if (desired.states(ColumnFact::Identity) && desired.identity != observed.identity)
      find(IdentityChange{{desired.name, identity_clause(observed), identity_clause(desired)}});
  }

  void compare_expression(const Column& desired, const Column& observed) {
    if (!desired.states(ColumnFact::Generated) ||
        same_optional_expression(desired.generated, observed.generated))
      return;
    // The platform may store the expression in words of its own, and nothing can change it later.
    if (desired.generated && observed.generated &&
        drift_.observed.properties.value(generation_note(observed.name)) ==
            expression_note(*desired.generated))
      return;
    find(ExpressionChange{{desired.name, observed.generated.value_or(""), desired.generated.value_or("")}});
  }

  /// A declared `string` puts up with a length, unless `convert` asks for the change.
  static bool lifts_length(const Place& place) {
    return place.parent == nullptr && place.desired_column.convert &&
           place.desired.type.kind != place.observed.type.kind;
  }

  void compare_type(const Place& place) {
    const Field& desired = place.desired;
    const Field& observed = place.observed;
    if (!desired.type.is_known()) return;
    if (converting_) {
      // The whole value is replaced.
    } else if (desired.type.is_nested() && desired.type.kind == observed.type.kind) {
      compare_inside(place);
    } else if (!satisfies(observed.type, desired.type, drift_.observed.collation) || lifts_length(place)) {
      AlterColumnType alter{place.existing(), &desired.type};
      if (is_collated(observed.type) && desired.type.kind == TypeKind::String && desired.type.text.empty())
        alter.implied_collation =
            drift_.observed.collation.empty() ? kBinaryCollation : drift_.observed.collation;
      act(std::move(alter));
    } else if (desired.type.kind != observed.type.kind) {
      limited_.push_back(in_quotes(dotted(place.existing().path)) + " is " +
                         spell(observed.type, TypeStyle::Declared));
    }
    if (desired.nullable != observed.nullable) act(SetColumnNullability{place.existing(), desired.nullable});
  }

  void compare_comment(const Place& place) {
    if (place.desired.states(ColumnFact::Comment) && place.desired.comment != place.observed.comment)
      act(SetColumnComment{place.existing(), place.desired.comment, place.observed.comment});
  }

  void compare_inside(const Place& place) {
    const Existing here = place.existing();
    const Matching<Field> matching =
        match_fields(place.desired_column, here.path, place.desired.type, place.observed.type);
    std::optional<Identifier> previous;
    const Field* previous_observed = nullptr;
    bool reordered = false;
    for (const auto& pair : matching.pairs) {
      const Identifier& name = pair.desired->name;
      if (pair.observed == nullptr) {
        act(AddColumn{extended(here.path, name), pair.desired, previous});
      } else {
        const Place inner{&place, *pair.desired, *pair.observed, place.desired_column, place.observed_column};
        if (pair.renames()) act(RenameColumn{inner.existing()});
        if (pair.conflicts()) find(RenameConflict{extended(here.path, pair.former->name), name});
        compare_type(inner);
        compare_comment(inner);
        reordered = reordered || (previous_observed != nullptr && pair.observed < previous_observed);
        previous_observed = pair.observed;
      }
      previous = name;
    }
    for (const Field* field : matching.undeclared) act(DropColumn{inside(here, field->name, *field)});
    // Structs are written by position, so the order of their fields is part of the type.
    if (reordered) act(AlterColumnType{here, &place.desired.type});
  }

  TableDrift& drift_;

  /// Whether the column that is being compared is converted.
  bool converting_ = false;
  /// Declared as `string`, and a `char` or `varchar` in the table.
  Strings limited_;
};

}  // namespace

void diff_columns(TableDrift& drift) { ColumnDiff(drift).run(); }

ColumnRenames::ColumnRenames(const TableDrift& drift) {
  for (const RenameColumn* rename : drift.each<RenameColumn>()) {
    new_names_[path_key(rename->observed_path)] = rename->path.back();
  }
}

ColumnPath ColumnRenames::follow(const ColumnPath& observed_path) const {
  if (new_names_.empty()) return observed_path;
  ColumnPath walked;
  ColumnPath path;
  for (const Identifier& part : observed_path) {
    walked.push_back(part);
    const auto renamed = new_names_.find(path_key(walked));
    path.push_back(renamed == new_names_.end() ? part : renamed->second);
  }
  return path;
}

Identifiers ColumnRenames::follow_each(const Identifiers& columns) const {
  Identifiers followed;
  for (const Identifier& column : columns) followed.push_back(follow({column}).front());
  return followed;
}

TagChanges diff_tags(const Drift& drift, const TextMap& desired, const TextMap& observed) {
  TagChanges changes;

  for (const auto& [key, value] : desired) {
    const std::string* was = observed.find(key);
    if (was == nullptr ? !drift.observed.unread.has(Lookup::Tags) : *was != value)
      changes.set.push_back(assignment(key, value, was));
  }
  for (const auto& tag : observed) {
    if (!desired.has(tag.key) && !drift.desired.leaves_tag(tag.key)) changes.unset.push_back(tag.key);
  }
  return changes;
}

}  // namespace delta_engine
