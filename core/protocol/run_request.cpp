#include "core/protocol/run_request.h"

#include <algorithm>
#include <set>

#include "core/checks/check_declarations.h"
#include "core/documents/options_document.h"
#include "core/documents/shared_keys.h"
#include "core/json/reader.h"
#include "core/run/run_input.h"

namespace delta_engine {
namespace {

void require_one_table(RunInput& input) {
  // One may have a table's name.
  std::erase_if(input.objects, [](const Desired& object) { return !object->name.is_relation(); });
  Strings names;
  for (const Desired& object : input.objects) {
    if (input.options.select.holds(object->name)) names.push_back(object->name.full());
  }
  if (names.size() == 1) return;
  refuse_if_any(
      {{"request",
        {},
        names.empty() ? "No declared table has that name. Give catalog.schema.table, or its own name."
                      : "Stamp one table at a time. That name matches " + join(names) + "."}});
}

}  // namespace

void require_a_selection(const RunInput& input) {
  const auto is_selected = [&](const Desired& object) { return input.options.select.holds(object->name); };
  if (input.options.select.only || input.objects.empty() || std::ranges::any_of(input.objects, is_selected))
    return;
  if (input.base && std::ranges::any_of(*input.base, is_selected)) return;
  refuse_if_any({{"options",
                  {"select"},
                  "No declared table matches. Use a glob over catalog.schema.table, such as dev.silver.*, or "
                  "a table's own name."}});
}

std::vector<Desired> sound_objects(Json base) {
  Declarations read = read_declarations(base);
  check_declarations(read);
  std::set<std::optional<EntryPlace>> unsound;
  for (const Problem& problem : read.problems) unsound.insert(entry_of(problem));
  std::erase_if(read.objects, [&](const Desired& object) {
    return unsound.contains(EntryPlace(object->kind, object->index));
  });
  return std::move(read.objects);
}

RunInput read_input(Json request, const Snapshot* snapshot) {
  RunInput input{.options = read_options(request["options"])};
  input.unread_files =
      static_cast<std::size_t>(parse_integer(request["options"]["unread_files"].text()).value_or(0));

  Declarations declarations = read_declarations(request["declarations"]);
  check_declarations(declarations);
  check_catalogs(declarations, input.options);
  check_moments(declarations, request["now"].text());
  refuse_unless_valid(declarations, snapshot, input.options);
  input.objects = std::move(declarations.objects);
  if (request["base"].given()) input.base = sound_objects(request["base"]);

  if (input.options.stamp) require_one_table(input);
  require_a_selection(input);
  skip_facts(input);
  return input;
}

ObjectReads read_object_reads(Json request) {
  JsonReader reader(request, "request");
  ObjectReads reads{.all = read_set<Extra>(reader, request["with"], kExtraNames)};
  for (const Json object : reader.list(request["objects"]))
    reads.named[reader.text(object["name"])] = read_set<Extra>(reader, object["with"], kExtraNames);
  reader.finish();
  return reads;
}

Strings texts_of(Json request, std::string_view key) {
  JsonReader reader(request, "request");
  Strings texts = reader.texts(request[key]);
  reader.finish();
  return texts;
}

}  // namespace delta_engine
