#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocelot/tools/field.h"
#include "ocelot/tools/suite/run.h"

namespace ocelot::tools::suite {

/// The variables that a case sees.
class Variables {
 public:
  /// A value that is used as it is. It wins over any definition.
  void set(const std::string& name, std::string value);
  /// A value that may use other variables. It replaces an earlier definition.
  void define(const Field& definition);

  /// The field's text, with its variables replaced.
  std::string expand(const Field& field) const;
  /// The same for a part of that text.
  std::string expand(std::string_view text, const Field& field) const;

 private:
  std::string valueOf(const std::string& name, const Field& user) const;

  std::map<std::string, Field> definitions_;
  /// Also the values of the definitions that have been used.
  mutable std::map<std::string, std::string> values_;
  mutable std::vector<std::string> expanding_;
};

/// Adds the words and redirections of a string, or the words of a list, to a command.
void appendWords(Command& command, const Field& field, const Variables& variables);

/// The word as a shell would need it.
std::string shellQuoted(const std::string& word);

}  // namespace ocelot::tools::suite
