#pragma once

#include "trace-generators/metrics/metric.h"

/// To add a generator, define its kind beside its class, declare it here and list it in metric.cpp.
namespace ocelot::generators {

extern const MetricKind kInstructionMix;
extern const MetricKind kBasicBlocks;
extern const MetricKind kBranchDivergence;
extern const MetricKind kActivityFactor;
extern const MetricKind kParallelism;
extern const MetricKind kLoadBalance;
extern const MetricKind kMemory;
extern const MetricKind kBankConflicts;
extern const MetricKind kCounters;
extern const MetricKind kDataFlow;
extern const MetricKind kCache;
extern const MetricKind kDimensions;
extern const MetricKind kInstructionListing;
extern const MetricKind kAccessListing;
extern const MetricKind kCodeListing;

}  // namespace ocelot::generators
