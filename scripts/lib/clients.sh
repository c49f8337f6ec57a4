# shellcheck shell=bash
# The programs that tests/clients runs. Each gets an environment of its own in .deps/clients/.
# shellcheck source=scripts/lib/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# need_client wheels|conda NAME REQUIREMENT...
need_client() {
  ("need_$1" "clients/$2" "${@:3}") || say "$2 cannot be installed, so its tests will be skipped"
}

need_clients() {
  local numpy=numpy==2.4.6 cupy=cupy-cuda13x==14.2.0
  local cuda_core=(cuda-core==1.3.1 cuda-bindings==13.5.1)
  need_client wheels cupy $numpy $cupy
  need_client wheels cuda_core $numpy "${cuda_core[@]}"
  need_client wheels mpi mpich==4.3.2
  need_client wheels numba $numpy "${cuda_core[@]}" numba==0.68.1 numba-cuda==0.30.4
  need_client wheels tinygrad $numpy tinygrad==0.14.0
  need_client wheels triton $numpy $cupy triton==3.9.0
  # PyPI has only its source.
  need_client conda pycuda pycuda=2025.1.2
}
