#pragma once

#include "ocelot/checkers/model/model.h"

/// Keeps the sets that read_set.h describes.
namespace ocelot::checkers {

/// Notes plain reads of an allocation in a set, or returns false if they need the history.
bool noteReadOnly(Model& model, const Cursor& at, std::span<const Run> runs, Object& object);

/// Before an operation writes an allocation: moves the sets that it may race with into the history.
void admitWriter(const Model& model, Activity& writer, Object& object);

/// At the end of a launch: drops the sets of earlier ones that its own make needless.
void dropRepeatedReads(Model& model, const Launch& launch);

}  // namespace ocelot::checkers
