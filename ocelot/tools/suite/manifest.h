#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "ocelot/tools/field.h"
#include "ocelot/tools/suite/matrix.h"
#include "ocelot/tools/suite/run.h"
#include "ocelot/tools/suite/words.h"

namespace ocelot::tools::suite {

/// The values of `--set`.
using Assignments = std::map<std::string, std::string>;

/// A file of cases, as docs/suites.md describes it. A mistake in it is a `hydrazine::Error`.
class Manifest {
 public:
  Manifest(const std::string& path, const Assignments& assignments);

  const Matrix& matrix() const { return matrix_; }

  /// Each case in each column, case by case.
  std::vector<Run> runs(const std::vector<Column>& columns,
                        const std::filesystem::path& logs) const;

 private:
  void readMatrix(const Field& matrix);
  void readCases();
  void declare(const Field& variable);
  void checkLayer(const Field& layer);
  void setFolder(const Field& folder, const Assignments& assignments);
  Run resolve(const Field& entry, const Column& column, const std::filesystem::path& logs) const;

  Field root_;
  std::filesystem::path home_;
  Matrix matrix_;
  std::optional<Field> defaults_;
  std::vector<Field> cases_;
  Variables variables_;
  /// All that `--set` may name.
  std::vector<std::string> declared_;
};

}  // namespace ocelot::tools::suite
