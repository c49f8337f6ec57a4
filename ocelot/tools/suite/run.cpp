#include "ocelot/tools/suite/run.h"

#include <algorithm>

namespace ocelot::tools::suite {

Run Run::make(const std::string& name, const Column& column, const std::filesystem::path& home,
              const std::filesystem::path& logs) {
  std::string folder = name + "@" + column.label();
  std::ranges::replace(folder, '/', '~');
  return {.name = name,
          .column = column,
          .home = home,
          .scratch = logs / folder,
          .directory = logs / folder};
}

}  // namespace ocelot::tools::suite
