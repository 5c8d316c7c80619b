#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/facts.h"
#include "core/model/names.h"

namespace delta_engine {

enum class TypeKind : std::uint8_t {
  Byte,
  Short,
  Integer,
  Long,
  Float,
  Double,
  Decimal,
  String,
  Char,
  Varchar,
  Date,
  Timestamp,
  TimestampNtz,
  Boolean,
  Binary,
  Variant,
  Array,
  Map,
  Struct,
  /// A type that is kept and compared as text.
  Opaque,
};

struct Field;

struct DataType {
  TypeKind kind = TypeKind::Opaque;
  /// A decimal's precision, or the length of a `CHAR` or `VARCHAR`.
  int size = 0;
  int scale = 0;
  /// A string's collation in upper case, or the whole of an opaque type.
  std::string text;
  /// A struct's fields, an array's `element`, or a map's `key` and `value`.
  std::vector<Field> fields;

  /// A declaration may leave a type out, and the embedded catalog has none for a computed column.
  bool is_known() const { return kind != TypeKind::Opaque || !text.empty(); }
  bool is_nested() const { return kind >= TypeKind::Array && kind <= TypeKind::Struct; }
  bool is_string() const { return kind >= TypeKind::String && kind <= TypeKind::Varchar; }
};

struct Field {
  Identifier name;
  DataType type;
  bool nullable = true;
  std::string comment;
  /// See `Object::stated`.
  EnumSet<ColumnFact> stated;

  bool states(ColumnFact fact) const { return stated.has(fact); }
};

inline constexpr std::string_view kBinaryCollation = "UTF8_BINARY";

enum class TypeStyle : std::uint8_t {
  /// ``STRUCT<`a`: INT>``, for statements and snapshots.
  Sql,
  /// `struct<a: int>`, for declarations.
  Declared,
  /// `Struct<a: Integer>`, for reports. It leaves field comments out.
  Display,
};

std::string spell(const DataType& type, TypeStyle style);
/// The lower-case SQL keyword.
std::string_view keyword_of(TypeKind kind);

/// Structural equality, without field comments.
bool same_type(const DataType& a, const DataType& b);
/// Whether a type without fields is what was declared. A plain `STRING` also stands for `CHAR`, `VARCHAR`
/// and the table's default collation.
bool satisfies(const DataType& observed, const DataType& declared, std::string_view default_collation);

/// Whether the type, or one inside it, passes `test`.
template <typename Test>
bool holds(const DataType& type, const Test& test) {
  return test(type) ||
         std::ranges::any_of(type.fields, [&](const Field& field) { return holds(field.type, test); });
}
bool holds_kind(const DataType& type, TypeKind kind);

/// Whether it is kept as text, and starts with this upper-case word.
bool is_opaque(const DataType& type, std::string_view word);
bool is_geospatial(const DataType& type);
/// Whether it is text that does not compare by its bytes.
bool is_collated(const DataType& type);
/// Whether Delta keeps each file's least and greatest value, which clustering needs.
bool has_statistics(const DataType& type);

enum class TypeChange : std::uint8_t {
  /// Needs the type widening feature.
  Widening,
  /// A longer or looser limit on text, or a type for a `VOID`. Neither changes a stored value.
  Lengthening,
  /// Another collation of a `STRING`, which changes none either.
  Collation,
  Other,
};

TypeChange classify_change(const DataType& from, const DataType& to);

}  // namespace delta_engine
