#include "ocelot/transforms/user_pass.h"

#include <boost/core/demangle.hpp>

#include "hydrazine/error.h"
#include "ocelot/ir/verifier.h"

namespace ocelot {

void runPass(PTXPass& pass, ir::Module& module) {
  const auto blame = [&](const std::string& text) {
    const std::string name =
        pass.name().empty() ? boost::core::demangle(typeid(pass).name()) : pass.name();
    return hydrazine::Error("the pass " + name + text);
  };
  try {
    pass.apply(module);
  } catch (const std::exception& error) {
    throw blame(std::string(" threw: ") + error.what());
  } catch (...) {
    throw blame(" threw something that is no std::exception");
  }
  try {
    ir::verify(module);
  } catch (const hydrazine::Error& error) {
    throw blame(std::string(" left ") + error.what());
  }
}

}  // namespace ocelot
