// Prints the seconds that one launch of a trivial kernel takes: queued in the default stream,
// queued in another, waited for, and as a node of a graph.
#include <cmath>
#include <cstdio>

#include "bench/probes/support.h"

constexpr int kLaunches = 2000;
constexpr int kRounds = 10;

__global__ void store(int* place, int value) { *place = value; }

template <typename Batch>
void printCost(Batch batch) {
  double best = secondsOf(batch);
  for (int round = 0; round < kRounds; ++round) best = fmin(best, secondsOf(batch));
  std::printf("%.12f\n", best / kLaunches);
}

int main() {
  int* place = nullptr;
  cudaStream_t stream = nullptr;
  check(cudaMalloc(&place, sizeof *place));
  check(cudaStreamCreate(&stream));
  const auto launchAll = [=](cudaStream_t target, bool waits) {
    for (int i = 0; i < kLaunches; ++i) {
      store<<<1, 1, 0, target>>>(place, i);
      if (waits) check(cudaDeviceSynchronize());
    }
  };
  printCost([=] { launchAll(nullptr, false); });
  printCost([=] { launchAll(stream, false); });
  printCost([=] { launchAll(nullptr, true); });

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launchAll(stream, false);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  printCost([=] { check(cudaGraphLaunch(executable, stream)); });

  int last = 0;
  check(cudaMemcpy(&last, place, sizeof last, cudaMemcpyDeviceToHost));
  require(last == kLaunches - 1, "the last launch did not run last");
}
