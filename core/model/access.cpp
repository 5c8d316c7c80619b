#include "core/model/access.h"

#include <fmt/format.h>

#include "core/text/suggestion.h"
#include "core/text/unicode.h"

namespace delta_engine {
namespace {

constexpr std::string_view kOtherPrivileges[] = {"CREATE VIEW", "USAGE"};

}  // namespace

std::string privilege_name(std::string_view text) {
  std::string name = ascii_uppercase(text);
  std::ranges::replace(name, '_', ' ');
  auto words = split(name, ' ');
  std::erase(words, "");
  const bool ends_its_clause = contains(words, "ON") || contains(words, "TO") || contains(words, "FROM");
  if (ends_its_clause || name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ") != std::string::npos)
    return {};
  return words.size() == 1 && words.front() == "ALL" ? std::string(kAllPrivileges) : join(words, " ");
}

std::string privilege_fault(const std::string& privilege, ObjectKind kind) {
  std::vector<std::string_view> own = split(traits_of(kind).privileges, ',');
  own.insert(own.end(), {kAllPrivileges, kManage, kReadMetadata});
  if (contains(own, privilege)) return {};
  const bool is_known = contains(split(traits_of(ObjectKind::Catalog).privileges, ','), privilege) ||
                        contains(kOtherPrivileges, privilege);
  if (!is_known && !closest(privilege, own, 2) && has_text(privilege, " ")) return {};
  return fmt::format("A {} has no privilege {}. Use {}.", name_in(kObjectKindNames, kind),
                     in_quotes(privilege), join(own));
}

bool is_part_of_all(std::string_view privilege) {
  return privilege != kManage && privilege != kReadMetadata && !privilege.starts_with("EXTERNAL USE");
}

bool gives(const Privileges& held, std::string_view privilege) {
  return contains(held, privilege) || (is_part_of_all(privilege) && contains(held, kAllPrivileges));
}

bool may_be_group(std::string_view principal) {
  constexpr std::size_t kUuidLength = 36;
  return !has_text(principal, "@") &&
         (principal.size() != kUuidLength ||
          principal.find_first_not_of("0123456789abcdef-") != std::string_view::npos);
}

void add_grant(Grants& grants, const Identifier& principal, std::string privilege) {
  grants.try_emplace(principal.key(), Grantee{principal})
      .first->second.privileges.insert(std::move(privilege));
}

}  // namespace delta_engine
