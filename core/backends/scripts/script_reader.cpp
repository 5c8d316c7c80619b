#include "core/backends/scripts/script_reader.h"

#include <fmt/format.h>

#include <utility>

#include "core/backends/scripts/catalog.h"
#include "core/backends/scripts/clauses.h"
#include "core/backends/scripts/migrations.h"
#include "core/backends/scripts/notebooks.h"
#include "core/backends/scripts/placeholders.h"
#include "core/backends/scripts/session.h"
#include "core/text/unicode.h"

namespace delta_engine::scripts {
namespace {

using Entry = Catalog::Entry;
using enum Remark::Level;

constexpr std::string_view kDefineNothing[] = {
    "select",  "with",     "values", "(",        "insert", "update",  "delete",  "merge",
    "copy",    "truncate", "load",   "optimize", "vacuum", "analyze", "refresh", "cache",
    "uncache", "clear",    "msck",   "repair",   "fsck",   "reorg",   "list",    "remove",
    "reset",   "commit",   "start",  "apply",    "add",    "put",     "get",     "generate"};
/// What these leave is known only when they have run, or is in no declaration and bears on who can read what.
constexpr std::string_view kNotRead[] = {
    "execute immediate", "call",    "deny",   "create policy",    "create or replace policy",
    "drop policy",       "restore", "undrop", "convert to delta", "sync"};
/// These bear on later statements, and are about no one object.
constexpr std::string_view kLasting[] = {"use", "set", "declare", "drop"};
/// These may hold the words of a definition.
constexpr std::string_view kQuestions[] = {"show", "describe", "desc", "explain"};
constexpr std::string_view kTemporary[] = {"temporary", "temp", "global", "widget"};
constexpr std::string_view kUnmanagedKinds[] = {"catalog",
                                                "volume",
                                                "external volume",
                                                "external location",
                                                "storage credential",
                                                "connection",
                                                "share",
                                                "recipient",
                                                "metastore",
                                                "materialized view",
                                                "streaming table",
                                                "streaming live table",
                                                "live table",
                                                "live view",
                                                "streaming live view",
                                                "foreign catalog",
                                                "bloomfilter index",
                                                "index",
                                                "unique index",
                                                "sequence",
                                                "procedure",
                                                "flow",
                                                "model",
                                                "provider",
                                                "server",
                                                "credential",
                                                "service credential",
                                                "clean room",
                                                "incremental live table",
                                                "private",
                                                "role",
                                                "user",
                                                "any file",
                                                "group"};
constexpr std::string_view kDefiningWords[] = {
    "create",         "alter", "grant", "revoke", "saveastable", "createtable", "createifnotexists",
    "createorreplace"};

/// A statement is about an object that no earlier one has made.
struct NotMade {
  ObjectId name;
};

/// One that may be about an object of a later file, as `grants.sql` comes before `tables.sql`.
struct Waiting {
  std::string sql;
  Place place;
  Session session;
  ObjectId name;
};

/// Between the starts of two parts of one text.
std::size_t line_ends_in(std::string_view from, std::string_view to) {
  const char* start = from.data();
  const char* end = to.data();
  return static_cast<std::size_t>(std::count(start, end, '\n'));
}

/// Such a statement clears away what an earlier run left. Run after a later file, it would undo that file's
/// work.
bool undoes(const Statement& sql) {
  for (std::size_t ahead = 0; sql.peek(ahead).kind != Token::Kind::End; ++ahead) {
    if (sql.sees("drop mask", ahead) || sql.sees("drop row filter", ahead) || sql.sees("rename to", ahead))
      return true;
  }
  return false;
}

class ScriptReader {
 public:
  ScriptReader(const std::vector<Script>& scripts, Variables& variables)
      : scripts_(scripts), variables_(variables), catalog_so_far_(variables) {
    Values defaults;
    for (const Script& script : scripts) {
      for (const auto& [name, value] : notebooks_.emplace_back(open_notebook(script)).widgets) {
        if (defaults.emplace(name, value).first->second != value) disputed_.insert(name);
        if (variables.has_value(name)) overridden_.insert(name);
      }
    }
    for (const auto& [name, value] : defaults) {
      // An address may hold a login, and would be copied into properties.
      if (!disputed_.contains(name) && !has_text(value, "://")) variables.assume(name, value);
    }
  }

  void read(std::size_t index, Session session) {
    session_ = std::move(session);
    place_ = {index, 1};
    subject_ = nullptr;
    written_variables_.clear();
    const Script& script = scripts_[index];
    const Notebook& notebook = notebooks_[index];
    if (!script.passed_over.empty()) return remark(PassedOver, std::string(script.passed_over));
    if (!notebook.fault.empty()) return refuse(script.text, notebook.fault);
    // One variable cannot stand for what each notebook has for itself.
    for (const auto& [name, value] : notebook.widgets) {
      if (disputed_.contains(name) && !overridden_.contains(name)) session_.set[name] = value;
    }
    Placeholders placeholders(variables_, notebook.widgets);
    for (const Cell& cell : notebook.cells) {
      if (cell.language == "sql") placeholders.respelt(cell.text);
    }
    for (const Cell& cell : notebook.cells) {
      place_.line = cell.line;
      if (cell.language == "sql") {
        read_sql(placeholders.respelt(cell.text));
      } else if (cell.language == kUndoSection) {
        if (!is_blank(cell.text)) remark(PassedOver, "an undo section");
      } else if (!cell.language.starts_with("md")) {
        read_code(cell, placeholders);
      }
    }
    for (const Waiting& waiting : std::exchange(ready_, {})) {
      place_ = waiting.place;
      session_ = waiting.session;
      remark(Notice, "This was read after the later file that creates {}.", waiting.name);
      run(waiting.sql, false);
    }
  }

  Outcome finish() {
    for (const auto& [key, waiting] : waiting_) {
      place_ = waiting.place;
      refuse_not_made(waiting.sql, waiting.name);
    }
    catalog_so_far_.hand_over(outcome_);
    return std::move(outcome_);
  }

 private:
  void remark(Remark::Level level, std::string message) {
    outcome_.remarks.push_back(
        {place_, level, std::move(message), subject_ == nullptr ? "" : subject_->object->name.full()});
  }

  /// With the object's name for `{}`.
  void remark(Remark::Level level, std::string_view message, const ObjectId& about) {
    const std::string name = about.full();
    outcome_.remarks.push_back({place_, level, fmt::format(fmt::runtime(message), name), name});
  }

  void refuse(std::string_view text, std::string message) {
    catalog_so_far_.doubt(variables_.hidden(text), place_);
    outcome_.remarks.push_back({place_, Error, std::move(message)});
  }

  void refuse_not_made(std::string_view sql, const ObjectId& name) {
    catalog_so_far_.doubt(fmt::format("{} {}", sql, name.own), place_);
    remark(Error, "No earlier statement creates {}. Add its script to --from, or check the name and USE.",
           name);
  }

  void read_code(const Cell& cell, Placeholders& placeholders) {
    // It says where the SQL cells that follow put their tables.
    for (const std::string_view call : calls_of("spark.sql(", cell.text)) {
      const std::size_t quote = std::min(call.find_first_of("'\""), call.size());
      const std::string_view text =
          trimmed(call.substr(std::min(call.find_first_not_of("'\"", quote), call.size())));
      if (!lowercase(text).starts_with("use ")) continue;
      const std::size_t end = std::min(text.find(call[quote]), text.size());
      const bool is_whole = text.find_first_not_of("'\"", end) == std::string_view::npos;
      run(placeholders.respelt(split(text.substr(0, end), ';').front()) + (is_whole ? "" : " ?"), false);
    }
    subject_ = nullptr;
    const auto defines = [](const std::string& word) { return contains(kDefiningWords, word); };
    if (cell.language == "run") return remark(Notice, "%run is not followed. Add that notebook to --from.");
    const std::set<std::string> words = words_in(cell.text);
    const bool reaches_spark = words.contains("spark") || words.contains("sql") || words.contains("table") ||
                               words.contains("write");
    if (!reaches_spark || std::ranges::none_of(words, defines)) return remark(PassedOver, "code");
    refuse(
        cell.text,
        "This code may define something, and code is not read. Put its SQL in a %sql cell or a .sql file.");
  }

  void read_sql(std::string_view text) {
    std::string_view counted_to = text;
    for (const std::string_view statement : split_statements(text)) {
      place_.line += line_ends_in(std::exchange(counted_to, statement), statement);
      run(statement, true);
    }
    subject_ = nullptr;
  }

  void run(std::string_view written, bool may_wait) {
    std::string text, unset;
    std::optional<Statement> sql;
    subject_ = nullptr;
    // Whatever else goes wrong with such a statement follows from this.
    const auto template_fault = [&] {
      if (has_text(written, kTemplateLogic))
        return std::string(
            "A template's condition, loop or include decides what this says. Import what it renders.");
      return unset.empty()
                 ? unset
                 : fmt::format("${{{0}}} stands for more than a name. Give its text with --var {0}=TEXT.",
                               unset);
    };
    try {
      text = variables_.hidden(written, session_.set);
      text = with_sql_filled(text, variables_, unset);
      for (std::string& name : variables_.names_in(text)) written_variables_.insert(std::move(name));
      const std::string first = sql.emplace(text, session_, variables_).peek().value;
      read_statement(*sql);
      sql->expect_end();
      if (const std::string fault = template_fault(); !fault.empty()) {
        if (first == "use") session_.catalog.clear();
        if (subject_ != nullptr || contains(kLasting, first)) throw SyntaxError(fault);
      }
      if (!sql->left_out.empty())
        remark(Notice,
               fmt::format("Left out of {}: {}.", subject_->object->name.full(), join(sql->left_out, "; ")));
    } catch (const NotMade& missing) {
      if (const std::string fault = template_fault(); !fault.empty()) return refuse(text, fault);
      if (may_wait && !undoes(*sql)) {
        Session session{session_.catalog, session_.schema};
        if (has_text(lowercase(text), "identifier")) session.set = session_.set;
        waiting_.emplace(catalog_so_far_.key_of(missing.name),
                         Waiting{text, place_, std::move(session), missing.name});
        return;
      }
      refuse_not_made(text, missing.name);
    } catch (const Unmanaged& what) {
      // `USING ${format}` may be Delta.
      if (!unset.empty() && !variables_.names_in(what.what()).empty())
        return fail(template_fault(), &*sql, text);
      if (subject_ != nullptr && subject_->state == Entry::State::Sound)
        subject_->state = Entry::State::Unmanaged;
      remark(Notice, fmt::format("Skipped, as it is about {}.", what.what()));
      doubt_what_follows(*sql);
    } catch (const SyntaxError& error) {
      const std::string fault = template_fault();
      fail(fault.empty() ? error.what() : fault, sql ? &*sql : nullptr, text.empty() ? written : text);
    }
  }

  /// After a missing semicolon, another statement is lost with this one.
  void doubt_what_follows(Statement& sql) {
    while (!sql.done() && !sql.sees_definition()) sql.next();
    if (sql.done()) return;
    const Token& first = sql.peek();
    while (!sql.done()) sql.next();
    refuse(sql.since(first),
           "Another statement follows this one with no ';' between them, and was not read.");
  }

  void fail(std::string_view reason, Statement* sql, std::string_view text) {
    const Place start = place_;
    const bool is_sentence = reason.ends_with('.') || reason.ends_with('?');
    std::string message = is_sentence ? std::string(reason) : fmt::format("Not understood: {}.", reason);
    if (subject_ != nullptr) {
      subject_->state = Entry::State::Unsound;
      message += fmt::format(" {} is not imported.", subject_->object->name.full());
    }
    if (sql != nullptr && !sql->done()) place_.line += line_ends_in(text, sql->peek().source);
    remark(Error, std::move(message));
    if (subject_ != nullptr) {
      while (!sql->done() && !sql->sees_definition()) sql->next();
      text.remove_prefix(sql->peek().source.data() - text.data());
    }
    catalog_so_far_.doubt(text, place_);
    place_ = start;
  }

  void read_statement(Statement& sql) {
    for (const std::string_view start : kNotRead) {
      if (!sql.take(start)) continue;
      // The statement that it runs may be in a variable.
      if (const auto text = session_.set.find(kDeclared + sql.peek().value); text != session_.set.end())
        catalog_so_far_.doubt(text->second, place_);
      throw SyntaxError(ascii_uppercase(start) +
                        " is not read. See what it does, and write that as plain DDL or take it out.");
    }
    const bool sets_variable = (sql.sees("set var") || sql.sees("set variable")) && sql.peek(2).is_name();
    if (sets_variable || sql.sees("declare")) {
      assign(sql, session_, variables_, place_.line);
      return pass_over(sql, sets_variable ? "SET" : "DECLARE");
    }
    if (sql.take("create") || sql.sees("replace table")) return create(sql);
    if (sql.take("alter")) return change(sql);
    if (sql.take("drop")) return drop(sql);
    if (sql.take("comment on")) return comment(sql);
    if (sql.sees("grant") || sql.sees("revoke")) return grant(sql);
    if (sql.sees("set tag on") || sql.sees("unset tag on")) return tag(sql);
    if (sql.take("use") || sql.sees("set catalog")) return use(sql, session_);
    if (sql.take("set")) {
      if (!set(sql, session_)) pass_over(sql, "SET");
      return;
    }
    const std::string word = sql.peek().kind == Token::Kind::String ? "" : sql.peek().value;
    if (sql.sees("begin transaction") || (word == "begin" && sql.peek(1).kind == Token::Kind::End))
      return pass_over(sql, "BEGIN");
    if (word == "begin")
      throw SyntaxError(
          "A BEGIN block is not read, nor is what follows it. Take its definitions out of the block.");
    if (contains(kQuestions, word)) {
      sql.next();
      sql.take("create table");
    } else if (!contains(kDefineNothing, word)) {
      sql.fail("a statement such as CREATE, ALTER or GRANT");
    }
    pass_over(sql, word == "(" ? "SELECT" : ascii_uppercase(word));
  }

  void pass_over(Statement& sql, std::string what) {
    sql.rest();
    remark(PassedOver, std::move(what));
  }

  static void skip_if_unmanaged(const Statement& sql) {
    for (const std::string_view kind : kUnmanagedKinds) {
      // In a GRANT, the word may be a table's name, or the start of one.
      const bool is_name =
          sql.sees(".", 1) || ((sql.sees("to", 1) || sql.sees("from", 1)) && kind != "metastore");
      if (sql.sees(kind) && !is_name)
        throw Unmanaged(fmt::format("a kind of object that is not imported ({})", ascii_uppercase(kind)));
    }
  }

  static ObjectKind kind_of_object(Statement& sql) {
    skip_if_unmanaged(sql);
    const auto kind = sql.take_kind();
    if (!kind) sql.fail("TABLE, VIEW, SCHEMA or FUNCTION");
    return *kind;
  }

  /// Makes it what the statement is about, so that it is not imported if the rest is not understood.
  Observed& about(const ObjectId& name) {
    subject_ = catalog_so_far_.find(name);
    if (subject_ == nullptr) throw NotMade{name};
    if (subject_->state != Entry::State::Sound) throw Unmanaged(name.full() + ", which is not imported");
    return subject_->object;
  }

  Object& about_object(Statement& sql) { return *about(sql.object_name(kind_of_object(sql))); }

  /// After the word COLUMN.
  Column& about_column(Statement& sql) {
    Strings parts = sql.written_name();
    if (parts.size() < 2) sql.fail("a table and its column");
    const Identifier column(std::move(parts.back()));
    parts.pop_back();
    return column_named(about(sql.full_name(parts, ObjectKind::Table)), column);
  }

  void create(Statement& sql) {
    const bool replaces = sql.take("or replace") || sql.take("or refresh") || sql.take("replace");
    if (contains(kTemporary, sql.peek().value))
      return pass_over(sql, "CREATE " + ascii_uppercase(sql.peek().value));
    // Their tags and grants come later, and are skipped with them.
    const bool is_pipelines = sql.take("streaming table") || sql.take("materialized view");
    const ObjectKind kind =
        is_pipelines || sql.take("external table") ? ObjectKind::Table : kind_of_object(sql);
    const bool if_absent = sql.take("if not exists");
    const ObjectId name = sql.object_name(kind);

    if (kind != ObjectKind::Schema) tell_from_namesake(kind, name);
    subject_ = catalog_so_far_.find(name);
    if (subject_ != nullptr && if_absent) {
      subject_ = nullptr;
      sql.rest();
      return remark(Notice, "This does nothing, as the scripts have made {} already.", name);
    }
    if (subject_ != nullptr && !replaces)
      throw SyntaxError("The scripts have made this already. Keep one, or write CREATE OR REPLACE.");
    const Entry former = subject_ != nullptr && kind == ObjectKind::Table ? std::move(*subject_) : Entry{};
    subject_ = &catalog_so_far_.add(kind, name, place_);
    wake(name);
    if (is_pipelines) throw Unmanaged("a table that a pipeline makes");
    auto* table = subject_->object.as<ObservedTable>();
    if (table != nullptr) table->properties = session_.default_properties;
    read_definition(sql, subject_->object);
    if (const auto* replaced = former.object.as<ObservedTable>()) keep_through_replace(*replaced, *table);
    if (former.state == Entry::State::Unsound)
      throw SyntaxError(
          "A table that is replaced keeps its masks and grants, and an earlier statement about it was not "
          "understood.");
  }

  /// Two files that create `${layer}.t` may each be run with a value of their own.
  void tell_from_namesake(ObjectKind kind, const ObjectId& name) {
    const Place other = std::exchange(makers_.try_emplace(name.key(), place_).first->second, place_);
    if (other.script == place_.script) return;
    const Notebook& first = notebooks_[other.script];
    const Notebook& second = notebooks_[place_.script];
    for (const std::string& variable : variables_.names_in(name.full())) {
      const int defaults = int{first.widgets.contains(variable)} + int{second.widgets.contains(variable)};
      const std::string word = lowercase(variable);
      const bool is_one = overridden_.contains(variable) || defaults == 2 ||
                          (defaults == 0 && variables_.has_value(variable)) || has_text(word, "catalog") ||
                          has_text(word, "env");
      if (!written_variables_.contains(variable) || (is_one && !disputed_.contains(variable))) continue;
      const std::string doubt =
          fmt::format("{}:{} creates this too, and ${{{}}} may be something else there.",
                      scripts_[other.script].name, other.line, variable);
      if (!first.has_parameters && !second.has_parameters &&
          variables_.shown(name.own) != "${" + variable + "}")
        return remark(Notice, doubt + " It is read as one object.");
      subject_ = &catalog_so_far_.add(kind, name, place_);
      throw SyntaxError(
          fmt::format("{0} Give each file its value, with SET {1} = VALUE or a widget's default and no "
                      "--var {1}. If it is one object, keep one CREATE.",
                      doubt, variable));
    }
  }

  void wake(const ObjectId& name) {
    auto [at, end] = waiting_.equal_range(catalog_so_far_.key_of(name));
    for (; at != end && at->second.place.script < place_.script; at = waiting_.erase(at))
      ready_.push_back(std::move(at->second));
  }

  /// The platform keeps these of a table, and nothing of a view or function.
  static void keep_through_replace(const ObservedTable& former, ObservedTable& table) {
    table.owner = former.owner;
    table.grants = former.grants;
    table.stated = former.stated;
    table.tags = former.tags;
    if (!table.row_filter) table.row_filter = former.row_filter;
    const NameIndex columns(former.columns);
    for (Column& column : table.columns) {
      const Column* was = columns.find(column.name);
      if (was == nullptr) continue;
      column.tags = was->tags;
      if (!column.mask) column.mask = was->mask;
    }
  }

  void change(Statement& sql) {
    const ObjectKind kind = kind_of_object(sql);
    const ObjectId name = sql.object_name(kind);
    if (kind == ObjectKind::Schema || !sql.sees("rename to")) return alter(sql, about(name));
    subject_ = catalog_so_far_.find(name);
    if (subject_ == nullptr) throw NotMade{name};
    sql.expect("rename to");
    Strings parts = sql.written_name();
    // A table stays in its catalog and, unless it is told otherwise, in its schema.
    if (parts.size() == 1) parts.insert(parts.begin(), name.schema);
    if (parts.size() == 2) parts.insert(parts.begin(), name.catalog);
    catalog_so_far_.rename(*subject_, sql.full_name(parts, kind));
  }

  void drop(Statement& sql) {
    if (contains(kTemporary, sql.peek().value)) return pass_over(sql, "DROP TEMPORARY");
    const bool is_catalog = sql.take("catalog");
    const ObjectKind kind =
        is_catalog || sql.take("materialized view") ? ObjectKind::Table : kind_of_object(sql);
    sql.take("if exists");
    const ObjectId name = is_catalog ? ObjectId::of(sql.written_name().front(), "", "", NameForm::Schema)
                                     : sql.object_name(kind);
    if (!sql.take("cascade") && !sql.take("restrict")) sql.take("purge");
    sql.expect_end();
    catalog_so_far_.drop(name, place_);
    remark(PassedOver, "DROP");
  }

  void comment(Statement& sql) {
    std::string& text = sql.take("column") ? about_column(sql).comment : about_object(sql).comment;
    sql.expect("is");
    text = sql.comment();
  }

  void tag(Statement& sql) {
    const bool sets = sql.next().is("set");
    sql.expect("tag on");
    TextMap& tags = sql.take("column") ? about_column(sql).tags : about_object(sql).tags;
    const std::string key = sql.name_or_text();
    if (sets) set_entry(tags, key, sql.take("=") ? sql.name_or_text() : "");
    if (!sets) tags.erase(key);
  }

  void grant(Statement& sql) {
    const bool gives = sql.next().is("grant");
    const Strings privileges = read_privileges(sql);
    skip_if_unmanaged(sql);
    const ObjectKind kind =
        sql.sees(".", 1) ? ObjectKind::Table : sql.take_kind().value_or(ObjectKind::Table);
    change_grants(sql, *about(sql.object_name(kind)), privileges, gives);
  }

  const std::vector<Script>& scripts_;
  Variables& variables_;
  Catalog catalog_so_far_;
  std::vector<Notebook> notebooks_;
  /// The widgets whose defaults differ between notebooks, and those that the project sets.
  std::set<std::string> disputed_, overridden_;
  /// In this script so far. A missing catalog or schema is a variable too, but the same for all.
  std::set<std::string> written_variables_;
  /// The last CREATE of each name, as it is written.
  std::map<std::string, Place> makers_;
  Outcome outcome_;
  /// By the object that they wait for.
  std::multimap<std::string, Waiting> waiting_;
  std::vector<Waiting> ready_;
  Session session_;
  Place place_{};
  Entry* subject_ = nullptr;
};

}  // namespace

Outcome read_scripts(const std::vector<Script>& scripts, std::string_view catalog, std::string_view schema,
                     Variables& variables) {
  const Session start{variables.hidden(catalog.empty() ? "${catalog}" : catalog),
                      variables.hidden(schema.empty() ? "${schema}" : schema)};
  ScriptReader reader(scripts, variables);
  for (std::size_t at = 0; at < scripts.size(); ++at) reader.read(at, start);
  return reader.finish();
}

}  // namespace delta_engine::scripts
