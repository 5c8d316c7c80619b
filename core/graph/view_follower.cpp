#include "core/graph/view_follower.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/properties.h"
#include "core/plan/diff/definition_diff.h"
#include "core/text/sql_tokens.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

std::string reads_note() { return std::string(kNotePrefix) + "reads"; }

/// Equal for types that hold the same values. It leaves out what a view may describe otherwise than its
/// table does, as that would never come in sync.
std::string outline_of(const DataType& type) {
  if (type.is_string()) return "string";
  if (type.kind == TypeKind::Opaque) return lowercase(type.text.substr(0, type.text.find_first_of("( ")));
  if (!type.is_nested()) return spell(type, TypeStyle::Declared);
  std::set<std::string> fields;
  for (const Field& field : type.fields) fields.insert(field.name.key() + ':' + outline_of(field.type));
  return fmt::format("{}<{}>", keyword_of(type.kind), join(fields, ","));
}

template <typename Any>
GivenColumns listed_columns(const Any& object) {
  if (const auto* function = object.template as<Function>()) return {{{{}, function->returns}}};
  GivenColumns given;
  for (const Column& column : relation_of(object).columns) given.list.push_back({column.name, column.type});
  given.is_open = std::ranges::none_of(given.list, &DataType::is_known, &GivenColumn::type);
  return given;
}

GivenColumns live_columns(const Estate& estate, const ManagedObject& object) {
  const Observed* live = object.is_selected
                             ? object.settled()
                             : estate.snapshot().read(object.desired->name, object.desired->kind).object;
  const auto* table = live == nullptr ? nullptr : live->as<ObservedTable>();
  if (live == nullptr || (table != nullptr && !object.is_selected && find_interruption(*table)))
    return {.is_open = true};
  return listed_columns(*live);
}

bool is_view(const ManagedObject& object) { return object.desired.as<View>() != nullptr; }

void add_new_fields(const DataType& was, const DataType& now, const ColumnPath& path, Strings& gains) {
  for (const Field& field : was.kind == now.kind ? now.fields : std::span<const Field>()) {
    const auto old = std::ranges::find(was.fields, field.name, &Field::name);
    if (old == was.fields.end()) {
      gains.push_back(dotted(extended(path, field.name)));
    } else {
      add_new_fields(old->type, field.type, extended(path, field.name), gains);
    }
  }
}

/// Gives the columns the names that the view has for them. Says whether those are others.
bool take_names(GivenColumns& given, const GivenColumns& stored) {
  if (given.is_open || given.list.size() != stored.list.size() ||
      std::ranges::any_of(given.list, &GivenColumn::by_star))
    return false;
  bool renames = false;
  for (std::size_t at = 0; at < given.list.size(); ++at) {
    Identifier& name = given.list[at].name;
    renames = renames || (!name.empty() && name != stored.list[at].name);
    name = stored.list[at].name;
  }
  return renames;
}

/// Adds how the query that a view already has comes to give other columns.
void compare_columns(const GivenColumns& stored, const GivenColumns& given, SetQuery& set) {
  const auto shown = [](const DataType& type) { return spell(type, TypeStyle::Declared); };
  for (const GivenColumn& column : given.list) {
    const GivenColumn* was = stored.find(column.name);
    const std::string name = in_quotes(column.name.text());
    if (was == nullptr) {
      if (column.by_star && !stored.is_open) set.reasons.push_back("it lacks " + name);
    } else if (column.typing == Typing::Pending) {
      set.reasons.push_back(name + " may get another type");
    } else if (column.type.is_known() && was->type.is_known() &&
               outline_of(column.type) != outline_of(was->type)) {
      set.reasons.push_back(
          fmt::format("{} becomes {} (was {})", name, shown(column.type), shown(was->type)));
      add_new_fields(was->type, column.type, {column.name}, set.gains);
    }
  }
  if (given.is_open || given.find({}) != nullptr) return;
  for (const GivenColumn& column : stored.list) {
    if (column.type.is_known() && given.find(column.name) == nullptr)
      set.reasons.push_back(in_quotes(column.name.text()) + " is gone");
  }
}

std::vector<Place> reach_through_views(const Estate& estate, Place place, Way way) {
  std::vector<Place> places;
  const auto through = [&](const Edge& edge) {
    return edge.link == Link::Names && is_view(estate[edge.from]) ? way : Way::Never;
  };
  for (const Reached& each : estate.graph().reach({place}, through)) {
    if (each.place != place) places.push_back(each.place);
  }
  return places;
}

}  // namespace

ViewFollower::ViewFollower(const Estate& estate) : estate_(estate) {
  for (Place place = 0; place < estate.selected().size(); ++place) {
    const ManagedObject& object = estate[place];
    if (!is_view(object) || !object.query || object.desired->scope != Scope::Full || object.reading.error)
      continue;
    for (const Edge& edge : estate.graph().from(place)) {
      if (edge.link != Link::Names || before_.contains(edge.to)) continue;
      const ManagedObject& named = estate[edge.to];
      before_[edge.to] = live_columns(estate, named);
      if (named.is_selected && !is_view(named) && !named.reading.error && named.desired->scope == Scope::Full)
        after_[edge.to] = listed_columns(named.desired);
      // A function that declares no result keeps its type, or with a new body gets one that is not known.
      if (const auto* function = named.desired.as<Function>();
          function != nullptr && !function->returns.is_known()) {
        const auto* live = named.settled() == nullptr ? nullptr : named.settled()->as<ObservedFunction>();
        after_.erase(edge.to);
        if (live != nullptr && !same_query(function->body, sql_taken_for(*live, live->body, function->body)))
          after_[edge.to].is_open = true;
      }
    }
    follow_view(place);
  }
}

const GivenColumns& ViewFollower::source(const Edge& edge, bool after) const {
  return after && edge.force == Force::Orders && after_.contains(edge.to) ? after_.at(edge.to)
                                                                          : before_.at(edge.to);
}

GivenColumns ViewFollower::given_by(Place place, const std::string& query, bool after) const {
  return columns_given(query, [&](const ObjectId& name) -> const GivenColumns* {
    for (const Edge& edge : estate_.graph().from(place)) {
      const DesiredObject& named = *estate_[edge.to].desired;
      if (edge.link == Link::Names && (named.name == name || named.renamed_from == name))
        return &source(edge, after);
    }
    return nullptr;
  });
}

void ViewFollower::follow_view(Place place) {
  const ManagedObject& object = estate_[place];
  const std::string& query = object.desired.as<View>()->query;
  const auto* live = object.settled() == nullptr ? nullptr : object.settled()->as<ObservedView>();
  const std::string& live_query = live == nullptr ? query : sql_taken_for(*live, live->query, query);
  const bool has_query = live != nullptr && same_query(query, live_query);
  GivenColumns given = given_by(place, query, true);
  GivenColumns stored = live_columns(estate_, object);
  Outlook& outlook = views_[place];
  SetQuery& set = outlook.set = {live, query};

  if (live != nullptr) {
    GivenColumns as_set = given_by(place, live_query, false);
    // A catalog that holds no columns for the view is taken to have what the query gives.
    if (stored.is_open) stored = as_set;
    const bool has_list = take_names(as_set, stored) || !live->undeclarable.empty();
    const bool had_star = as_set.is_open || std::ranges::any_of(as_set.list, &GivenColumn::by_star);
    const bool keeps_names = given.list.size() >= stored.list.size() &&
                             std::ranges::equal(stored.list, std::span(given.list).first(stored.list.size()),
                                                {}, &GivenColumn::name, &GivenColumn::name);
    set.loses_names = has_list && (has_query || !keeps_names);
    if (has_query) take_names(given, stored);
    if (has_query && !(has_list && had_star)) compare_columns(stored, given, set);
    for (const GivenColumn& column : given.list) {
      if (had_star && !has_list && column.by_star && stored.find(column.name) == nullptr)
        set.gains.push_back(column.name.text());
    }
    if (has_query && given.is_open) set.gains.emplace_back("*");
    // The list hides which column is which.
    if (has_query && has_list && had_star) given.is_open = true;
  }
  compare_notes(place, given, outlook);
  if (!has_query) {
    set.reasons.clear();
    outlook.note_ahead.clear();
  }
  outlook.sets_query = !has_query || !set.reasons.empty();
  before_[place] = std::move(stored);
  if (!outlook.sets_query) return;

  for (GivenColumn& column : given.list) {
    if (!given.is_open && !column.name.empty()) set.columns.push_back({column.name, column.type});
    if (column.typing == Typing::Computed) column.typing = Typing::Pending;
  }
  after_[place] = std::move(given);
}

// The note has `SOURCE:TYPES` for each source, both hashed. The first takes in the query, so that the note of
// another query says nothing.
void ViewFollower::compare_notes(Place place, const GivenColumns& given, Outlook& outlook) const {
  const auto is_computed = [](const GivenColumn& column) { return column.typing == Typing::Computed; };
  if (!given.is_open && std::ranges::none_of(given.list, is_computed)) return;
  const bool reads_all = given.is_open || std::ranges::any_of(given.list, [&](const GivenColumn& column) {
                           return column.by_star && is_computed(column);
                         });
  const Query& query = *estate_[place].query;
  const std::string sql = query_sql(outlook.set.query);
  const std::string words = join(tokenize(without_comments(sql)), " ", &Token::value);
  const ObservedView* live = outlook.set.observed;
  const std::string_view stored = live == nullptr ? "" : live->properties.value(reads_note());

  std::set<std::string> ahead, after;
  bool needs_note_ahead = false;
  for (const Edge& edge : estate_.graph().from(place)) {
    if (edge.link != Link::Names) continue;
    const ObjectId& name = estate_[edge.to].desired->name;
    const std::string subject = short_hash(words + '\n' + name.key()) + ':';
    bool may_change = false;
    const auto entry_for = [&](const GivenColumns& columns) {
      std::set<std::string> read;
      for (const GivenColumn& column : columns.list) {
        if (name.is_relation() && !reads_all && !query.names_column(name, column.name)) continue;
        may_change = may_change || column.typing == Typing::Pending;
        read.insert(column.name.key() + ' ' + outline_of(column.type));
      }
      return columns.is_open ? "" : subject + short_hash(join(read, "\n"));
    };
    const std::size_t noted = stored.find(subject);
    const std::string was = noted == std::string_view::npos
                                ? entry_for(source(edge, false))
                                : std::string(split(stored.substr(noted), ' ').front());
    const GivenColumns& columns = source(edge, true);
    const std::string now = entry_for(columns);
    may_change = may_change || (columns.is_open && &columns != &source(edge, false));
    if (may_change || (!was.empty() && !now.empty() && was != now)) {
      outlook.set.reasons.push_back("it computes from " + name.full() + ", which changes");
      needs_note_ahead = needs_note_ahead || (noted == std::string_view::npos && !was.empty());
    }
    if (!was.empty()) ahead.insert(was);
    if (!now.empty() && !may_change) after.insert(now);
  }
  if (needs_note_ahead) outlook.note_ahead = join(ahead, " ");
  outlook.note = join(after, " ");
}

bool ViewFollower::sets_query(Place place) const {
  return views_.contains(place) && views_.at(place).sets_query && views_.at(place).set.observed != nullptr;
}

void ViewFollower::follow(Place place, Drift& drift) const {
  if (!sets_query(place)) return;
  const auto& [set, sets, note_ahead, note] = views_.at(place);
  std::erase_if(drift.actions, [](const Action& action) {
    return is_any<SetQuery, SetColumnComment, SetColumnTag, UnsetColumnTag>(action);
  });
  diff_view_columns(drift, estate_[place].desired.get<DesiredView>(), *set.observed, &set);
  if (!note_ahead.empty()) drift.actions.emplace_back(Note{reads_note(), note_ahead, Note::When::Ahead});
  if (!note.empty()) {
    drift.actions.emplace_back(Note{reads_note(), note, Note::When::Last});
  } else if (!note_ahead.empty() || set.observed->properties.has(reads_note())) {
    drift.actions.emplace_back(Note{reads_note(), std::nullopt, Note::When::Last});
  }
}

void ViewFollower::follow(Place place, Create& create) const {
  if (!views_.contains(place)) return;
  const Outlook& outlook = views_.at(place);
  create.columns = outlook.set.columns;
  if (!outlook.note.empty()) create.notes.set(reads_note(), outlook.note);
}

std::vector<Place> sources_of_view(const Estate& estate, Place place) {
  return reach_through_views(estate, place, Way::Forward);
}

std::vector<Place> views_on(const Estate& estate, Place place) {
  return reach_through_views(estate, place, Way::Backward);
}

Strings views_left_behind(const Estate& estate, Place place, const Actions& actions) {
  const bool retypes = has_any<AlterColumnType>(actions) ||
                       std::ranges::any_of(all_of_type<FillColumn>(actions), &FillColumn::converts);
  std::set<std::string> names;
  for (const Place view : retypes ? views_on(estate, place) : std::vector<Place>()) {
    if (!estate[view].is_selected) names.insert(estate[view].desired->name.full());
  }
  if (names.empty()) return {};
  return {
      fmt::format("These views read the table and are not selected, so they keep its old types until they "
                  "are applied: {}.",
                  shortened(join(names), 300))};
}

Violations view_must_keep_its_names(const Drift& drift) {
  for (const SetQuery* set : drift.each<SetQuery>()) {
    if (!set->loses_names) continue;
    Identifiers names;
    for (const Column& column : set->observed->columns) names.push_back(column.name);
    return {
        {"query",
         fmt::format("The view was made with the list of columns {}, which is lost when its query is set. "
                     "Give the query's first columns these names with AS, in this order.",
                     listed(names))}};
  }
  return {};
}

}  // namespace delta_engine
