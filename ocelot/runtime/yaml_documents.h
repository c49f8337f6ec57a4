#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

namespace ocelot::runtime {

/// `YAML::LoadAll`, without its two faults: it never returns from a stray comma, and it lets an
/// open quote take in the rest of the file. Throws `YAML::Exception`.
std::vector<YAML::Node> loadYamlDocuments(const std::string& text);

}  // namespace ocelot::runtime
