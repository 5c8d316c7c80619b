#include "core/backends/scripts/migrations.h"

#include <fmt/format.h>

#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

using Scripts = std::vector<Script>;
using Places = std::map<std::string, std::size_t>;

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kUndoScript = "an undo script";
constexpr std::string_view kUndoWords[] = {"down", "downgrade", "undo", "revert", "rollback", "rollbacks"};
constexpr std::string_view kOtherEvents[] = {"clean", "undo", "error", "repair", "info"};
// These are comments without their spaces and dashes: goose, sql-migrate, dbmate, MyBatis, Play and tern.
constexpr std::string_view kDownMarks[] = {"+goosedown", "+migratedown", "migrate:down",
                                           "//@undo",    "!downs",       "createabove/dropbelow"};
constexpr std::string_view kUpMarks[] = {"+gooseup", "+migrateup", "migrate:up", "!ups"};

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }
std::string_view without_ending(std::string_view path) { return path.substr(0, path.rfind('.')); }
std::string_view stem_of(std::string_view path) { return without_ending(path.substr(path.rfind('/') + 1)); }

/// Takes `2`, `2.1`, `2_1` or `2024-01-31`, and gives text that sorts as its numbers do.
std::string take_version(std::string_view& text) {
  std::string version;
  while (true) {
    const std::string_view number = text.substr(0, text.find_first_not_of(kDigits));
    if (!number.empty()) version += fmt::format("{:0>24}", number);
    text.remove_prefix(number.size());
    if (number.empty() || text.size() < 2 || !has_text("._-", text.substr(0, 1)) || !is_digit(text[1]))
      return version;
    text.remove_prefix(1);
  }
}

/// Sorts each family of scripts within the places that its members have, so that no other script moves.
class Reordering {
 public:
  void add(std::size_t at, std::string_view family, std::string_view rank) {
    seats_[fmt::format("{}\t{:9}", family, at)] = at;
    ranked_[fmt::format("{}\t{}\t{:9}", family, rank, at)] = at;
  }

  bool apply(Scripts& scripts) const {
    const Scripts given = scripts;
    auto next = ranked_.begin();
    for (const auto& [key, at] : seats_) scripts[at] = given[(next++)->second];
    return !seats_.empty();
  }

 private:
  Places seats_, ranked_;
};

/// Paths that are alike up to a version are one family.
bool sort_by_version(Scripts& scripts, std::size_t versions_before) {
  Reordering order;
  for (std::size_t at = 0; at < scripts.size(); ++at) {
    const std::string_view path = scripts[at].name;
    std::string_view rest = path;
    for (std::size_t count = 0; count <= versions_before; ++count) {
      const std::size_t start = rest.find_first_of(kDigits);
      if (start == kNowhere) break;
      rest.remove_prefix(start);
      const std::string_view family = path.substr(0, path.size() - rest.size());
      const std::string version = take_version(rest);
      if (count == versions_before) order.add(at, family, version);
    }
  }
  return order.apply(scripts);
}

/// Of `V2_1__words`, if it starts with one of the letters.
std::string flyway_version(const Script& script, std::string_view letters) {
  std::string_view stem = stem_of(script.name);
  if (stem.find_first_of(letters) != 0) return {};
  stem.remove_prefix(1);
  std::string version = take_version(stem);
  return stem.empty() || stem.starts_with("__") ? version : "";
}

/// Flyway goes by a file's name, whatever its folder. `A__` is schemachange's.
void sort_as_flyway(Scripts& scripts) {
  bool is_flyway = false;
  Values baselines;
  for (const Script& script : scripts) {
    is_flyway = is_flyway || !flyway_version(script, "Vv").empty();
    std::string& latest = baselines[std::string(folder_of(script.name))];
    latest = std::max(latest, flyway_version(script, "B"));
  }
  if (!is_flyway) return;
  Reordering order;
  for (std::size_t at = 0; at < scripts.size(); ++at) {
    Script& script = scripts[at];
    std::string words(stem_of(script.name));
    const std::string event = lowercase(words.substr(0, words.find("__")));
    std::ranges::replace(words, '_', ' ');
    if (const std::string version = flyway_version(script, "VvB"); !version.empty()) {
      const std::string& baseline = baselines[std::string(folder_of(script.name))];
      if (version < baseline || (version == baseline && words[0] != 'B'))
        script.passed_over = "what a baseline replaces";
      order.add(at, "", "1" + version);
    } else if (!flyway_version(script, "Uu").empty()) {
      script.passed_over = kUndoScript;
    } else if (event == "r" || event == "a") {
      order.add(at, "", (event == "r" ? "3" : "4") + words);
    } else if ((event.starts_with("before") || event.starts_with("after")) && !has_text(event, "_")) {
      for (const std::string_view other : kOtherEvents) {
        if (event.ends_with(other)) script.passed_over = "a callback of another command";
      }
      const bool is_between = event == "afterversioned" || event == "beforerepeatables";
      order.add(at, "", (is_between ? "2" : event[0] == 'b' ? "0" : "5") + words);
    }
  }
  order.apply(scripts);
}

void sort_as_listed(Scripts& scripts, const Script& list) {
  const std::string folder(folder_of(list.name));
  const bool is_sqitch = list.name.ends_with(".plan");
  std::string text(list.text);
  for (char& character : text) {
    if (has_text("\"'\r\t", {&character, 1}) || (!is_sqitch && character == '\n')) character = ' ';
  }
  Reordering order;
  std::vector<char> placed(scripts.size());
  std::size_t rank = 0;
  for (const std::string_view entry : split(text, is_sqitch ? '\n' : ' ')) {
    if (!is_sqitch && !entry.ends_with(".sql")) continue;
    const std::string path = is_sqitch
                                 ? fmt::format("{}deploy/{}", folder, split(trimmed(entry), ' ').front())
                                 : folder + std::string(entry);
    std::size_t found = kNowhere;
    for (std::size_t at = 0; at < scripts.size(); ++at) {
      const std::string_view name = scripts[at].name;
      if (placed[at] != 0) continue;
      if (is_sqitch ? without_ending(name) == path
                    : name == path || (found == kNowhere && has_text(entry, "/") && name.ends_with(entry)))
        found = at;
      // A change that was reworked is listed again, and its earlier script is `name@tag.sql`.
      if (name.starts_with(path) && name.substr(path.size()).starts_with('@')) {
        found = at;
        break;
      }
    }
    if (found == kNowhere) continue;
    placed[found] = 1;
    order.add(found, "", fmt::format("{:9}", rank++));
  }
  order.apply(scripts);
}

/// yoyo runs a script after those in its `-- depends:` line.
Scripts after_dependencies(const Scripts& scripts, const Places& places) {
  constexpr std::string_view kMark = "-- depends:";
  Scripts sorted;
  std::vector<std::size_t> left, visits(scripts.size());
  for (std::size_t at = scripts.size(); at > 0;) left.push_back(--at);
  while (!left.empty()) {
    const Script& script = scripts[left.back()];
    if (const std::size_t visit = visits[left.back()]++; visit > 0) {
      if (visit == 1) sorted.push_back(script);
      left.pop_back();
    } else if (const std::size_t mark = script.text.find(kMark); mark != kNowhere) {
      const std::string_view rest = script.text.substr(mark + kMark.size());
      for (const std::string_view name : split(rest.substr(0, rest.find_first_of("\r\n")), ' ')) {
        const auto found = places.find(lowercase(fmt::format("{}{}", folder_of(script.name), name)));
        if (found != places.end() && visits[found->second] == 0) left.push_back(found->second);
      }
    }
  }
  return sorted;
}

/// `path` has no ending. `shared` is the length of the folders that all scripts are in, which say nothing.
bool is_undo(std::string_view path, std::size_t shared, const Places& places) {
  const std::string_view folder = folder_of(path);
  for (const std::string_view part : split(folder.substr(std::min(shared, folder.size())), '/')) {
    if (contains(kUndoWords, part)) return true;
  }
  const auto parts = split(path.substr(folder.size()), '.');
  if (contains(kUndoWords, parts.back()) ||
      (parts.size() > 2 && parse_integer(parts[0]) && parts[1] == "undo"))
    return true;
  // `drill_down` goes forward, unless there is a `drill` or a `drill_up`.
  const std::size_t sign = path.find_last_of("_-");
  return sign != kNowhere && contains(kUndoWords, path.substr(sign + 1)) &&
         !has_text(path.substr(folder.size()), "__") &&
         (places.contains(std::string(path.substr(0, sign))) ||
          places.contains(fmt::format("{}up", path.substr(0, sign + 1))));
}

}  // namespace

Scripts in_running_order(Scripts scripts, const Scripts& lists) {
  for (std::size_t level = 0; sort_by_version(scripts, level);) ++level;
  sort_as_flyway(scripts);
  for (const Script& list : lists) sort_as_listed(scripts, list);

  Places places;
  std::string_view shared = scripts.empty() ? "" : folder_of(scripts[0].name);
  for (std::size_t at = 0; at < scripts.size(); ++at) {
    places[lowercase(without_ending(scripts[at].name))] = at;
    while (!scripts[at].name.starts_with(shared)) shared = folder_of(shared.substr(0, shared.size() - 1));
  }
  for (Script& script : scripts) {
    std::string path = lowercase(without_ending(script.name));
    if (is_undo(path, shared.size(), places)) script.passed_over = kUndoScript;
    const std::size_t folder = path.rfind("verify/");
    if (folder != kNowhere && places.contains(path.replace(folder, 6, "deploy")))
      script.passed_over = "a test of a migration";
  }
  return after_dependencies(scripts, places);
}

void add_sections(const Cell& sql, std::vector<Cell>& cells) {
  cells.push_back({"sql", sql.line});
  bool has_up = false;
  std::size_t number = sql.line;
  for (const std::string_view line : split(sql.text, '\n')) {
    ++number;
    const std::string_view text = trimmed(line);
    const std::string comment = text.starts_with("--") || text.starts_with("# --") ? lowercase(text) : "";
    std::string mark = comment;
    std::erase_if(mark, [](char character) { return has_text("#- \t", {&character, 1}); });
    const auto starts = [&](Words marks) {
      return std::ranges::any_of(marks, [&](std::string_view each) { return mark.starts_with(each); });
    };
    const bool is_up = starts(kUpMarks) || mark == "up" || mark == "upmigration";
    const bool is_down = starts(kDownMarks) || (has_up && (mark == "down" || mark == "downmigration"));
    has_up = has_up || is_up;
    // A lone word may be a remark inside a statement, so it ends nothing that goes forward.
    if (is_down || starts(kUpMarks) || (is_up && cells.back().language != "sql")) {
      cells.push_back({std::string(is_down ? kUndoSection : "sql"), number});
    } else if (mark == "+goosestatementend" || mark == "+migratestatementend" ||
               (has_text(comment, "changeset ") && mark.starts_with("changeset") && has_text(mark, ":"))) {
      const bool is_ignored = mark[0] == '+' ? cells.back().language != "sql" : has_text(mark, "ignore:true");
      cells.push_back({std::string(is_ignored ? kUndoSection : "sql"), number});
    } else {
      cells.back().text.append(line) += '\n';
    }
  }
  cells.back().text.resize(std::max<std::size_t>(cells.back().text.size(), 1) - 1);
}

}  // namespace delta_engine::scripts
