#pragma once

#include <boost/program_options.hpp>

#include "ocelot/tools/verbs.h"

namespace ocelot::tools {

/// A parser that takes no abbreviation, since a later option could make one ambiguous. `options`
/// must outlive it.
inline boost::program_options::command_line_parser parserFor(
    const Arguments& arguments, const boost::program_options::options_description& options) {
  namespace style = boost::program_options::command_line_style;
  return boost::program_options::command_line_parser(arguments).options(options).style(
      style::unix_style & ~style::allow_guessing);
}

}  // namespace ocelot::tools
