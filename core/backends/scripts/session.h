#pragma once

#include "core/backends/scripts/statement.h"

// The statements that bear on those after them.
namespace delta_engine::scripts {

/// After the word USE, or at SET CATALOG.
void use(Statement& sql, Session& session);
/// At DECLARE or SET VAR.
void assign(Statement& sql, Session& session, Variables& variables, std::size_t line);
/// After the word SET. Says whether it gives later tables a property.
bool set(Statement& sql, Session& session);

}  // namespace delta_engine::scripts
