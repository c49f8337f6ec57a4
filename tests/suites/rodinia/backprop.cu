// One training step of a layer of sigmoid units: the forward pass, the error of each unit, and the
// change of the weights, with momentum. The weight from input i to unit u is at i * kUnits + u.
#include "tests/suites/harness/workload.h"

constexpr int kUnits = 16;
constexpr int kRows = 16;
constexpr float kLearningRate = 0.3f;
constexpr float kMomentum = 0.3f;

__host__ __device__ float errorOf(float sum, float target) {
  float activation = 1.0f / (1.0f + expf(-sum));
  return activation * (1.0f - activation) * (target - activation);
}

__host__ __device__ float changeOf(float error, float input, float lastChange) {
  return kLearningRate * error * input + kMomentum * lastChange;
}

// What each block's inputs add to each unit.
__global__ void weighInputs(float* partialSums, const float* inputs, const float* weights) {
  __shared__ float values[kRows];
  __shared__ float products[kRows][kUnits];
  int unit = threadIdx.x, row = threadIdx.y, first = blockIdx.x * kRows;
  if (row == 0) values[unit] = inputs[first + unit];
  __syncthreads();
  products[row][unit] = values[row] * weights[(first + row) * kUnits + unit];
  for (int step = kRows / 2; step > 0; step /= 2) {
    __syncthreads();
    if (row < step) products[row][unit] += products[row + step][unit];
  }
  if (row == 0) partialSums[blockIdx.x * kUnits + unit] = products[0][unit];
}

__global__ void findErrors(float* errors, const float* partialSums, const float* targets,
                           int blocks) {
  __shared__ float sums[kRows][kUnits];
  int unit = threadIdx.x, row = threadIdx.y;
  float sum = 0.0f;
  for (int block = row; block < blocks; block += kRows) sum += partialSums[block * kUnits + unit];
  sums[row][unit] = sum;
  __syncthreads();
  if (row == 0) {
    for (int other = 1; other < kRows; ++other) sum += sums[other][unit];
    errors[unit] = errorOf(sum, targets[unit]);
  }
}

__global__ void adjustWeights(float* newWeights, float* changes, const float* weights,
                              const float* lastChanges, const float* inputs, const float* errors) {
  int unit = threadIdx.x, input = blockIdx.x * kRows + threadIdx.y, i = input * kUnits + unit;
  float change = changeOf(errors[unit], inputs[input], lastChanges[i]);
  changes[i] = change;
  newWeights[i] = weights[i] + change;
}

namespace ocelot::workloads {

static void reference(float* newWeights, float* changes, const float* weights,
                      const float* lastChanges, const float* inputs, const float* targets, int n) {
  float sums[kUnits] = {}, errors[kUnits];
#pragma omp parallel for reduction(+ : sums)
  for (int input = 0; input < n; ++input) {
    for (int unit = 0; unit < kUnits; ++unit) {
      sums[unit] += inputs[input] * weights[input * kUnits + unit];
    }
  }
  for (int unit = 0; unit < kUnits; ++unit) errors[unit] = errorOf(sums[unit], targets[unit]);
#pragma omp parallel for
  for (int input = 0; input < n; ++input) {
#pragma omp simd
    for (int unit = 0; unit < kUnits; ++unit) {
      const int i = input * kUnits + unit;
      changes[i] = changeOf(errors[unit], inputs[input], lastChanges[i]);
      newWeights[i] = weights[i] + changes[i];
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kRows, 512 * size), links = elements(n, kUnits), blocks = n / kRows;
  // Small enough that no unit saturates.
  const double scale = 2 / std::sqrt(n);
  const auto inputs = harness.random<float>(n, 0, 1), targets = harness.random<float>(kUnits, 0, 1);
  const auto weights = harness.random<float>(links, -scale, scale);
  const auto lastChanges = harness.random<float>(links, -0.01, 0.01);
  const auto partialSums = harness.scratch<float>(blocks * kUnits);
  const auto errors = harness.scratch<float>(kUnits);
  const auto newWeights = harness.output<float>(links, 2e-4);
  const auto changes = harness.output<float>(links, 2e-4);

  const dim3 block(kUnits, kRows);
  harness.run(
      {.operations = 6.0 * links, .bytes = 20.0 * links},
      [&] {
        LAUNCH(weighInputs, blocks, block, partialSums.device, inputs.device, weights.device);
        LAUNCH(findErrors, 1, block, errors.device, partialSums.device, targets.device, blocks);
        LAUNCH(adjustWeights, blocks, block, newWeights.device, changes.device, weights.device,
               lastChanges.device, inputs.device, errors.device);
      },
      [&] {
        reference(newWeights.host, changes.host, weights.host, lastChanges.host, inputs.host,
                  targets.host, n);
      });
}

}  // namespace ocelot::workloads
