#pragma once

#include <map>
#include <set>
#include <string>

#include "core/backends/scripts/script_reader.h"

namespace delta_engine::scripts {

/// The objects that the statements so far have left.
class Catalog {
 public:
  struct Entry : Created {
    /// `Unsound` if a statement about it was not understood.
    enum class State : std::uint8_t { Sound, Unsound, Unmanaged };
    State state = State::Sound;
    Strings former_names;
  };

  explicit Catalog(const Variables& variables) : variables_(variables) {}

  std::string key_of(const ObjectId& name) const { return variables_.filled(name).key(); }
  Entry* find(const ObjectId& name);
  /// In place of any of that name.
  Entry& add(ObjectKind kind, const ObjectId& name, Place place);
  void rename(Entry& entry, const ObjectId& name);
  /// A schema goes with all that is in it, and so does a catalog, whose name has no schema.
  void drop(const ObjectId& name, Place place);
  /// Text that was not understood may have changed any object that it names.
  void doubt(std::string_view text, Place place);

  /// Adds the sound objects, and a remark for each that was dropped or doubted.
  void hand_over(Outcome& outcome);

 private:
  /// Where text that was not understood names it, now or formerly.
  const Place* doubt_of(const Entry& entry) const;
  void pair_with_parent(ForeignKey& key);

  const Variables& variables_;
  /// With the variables filled in, so that `${catalog}.s.t` is `dev.s.t`.
  std::map<std::string, Entry> entries_;
  std::map<std::string, Remark> dropped_;
  std::map<std::string, Place> doubted_words_;
  /// The words of code that sets a mask or filter. If it names no table, it may guard any.
  std::vector<std::pair<std::set<std::string>, Place>> computed_guards_;
};

/// The runs of letters, digits and `_`, in lower case, wherever they are.
std::set<std::string> words_in(std::string_view text);

}  // namespace delta_engine::scripts
