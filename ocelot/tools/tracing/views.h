#pragma once

#include <string>

#include "ocelot/tools/tracing/profile.h"

/// The forms in which a profile is shown.
namespace ocelot::tools {

/// For a terminal: each kernel with its worst lines.
std::string profileText(const Profile& profile);

/// `{"launches": [...]}`.
std::string profileJson(const Profile& profile);

/// A page that needs no other file.
std::string profileHtml(const Profile& profile);

/// For Graphviz: the control flow of each kernel, with its counts.
std::string profileDot(const Profile& profile);

/// The members of a JSON object, as `profileJson` has them for each launch.
std::string jsonMembersOf(const Totals& totals);

/// "4x2" for x and y, where z is 1.
std::string shapeText(const trace::Coordinates& shape);

}  // namespace ocelot::tools
