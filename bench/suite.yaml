# Checks the results of the benchmark's own programs at their smallest sizes. It times nothing.
version: 1

folders:
  programs: ${prefix}/bench

matrix:
  devices: [cpu, emulator]

defaults:
  command: ${programs}/${name}
  expect: PASSED

cases:
  - name: black_scholes
  - name: grid_stride
  - name: half_swish
  - name: histogram
  - name: lorenz
  - name: reduction
  - name: saxpy
  - name: scan
  - name: sgemm_naive
  - name: sgemm_tiled
  - name: stencil_2d
  - name: texture_rotate
  - name: transpose
  - name: warp_normalise
  - name: wmma_gemm
  - {name: launches, arguments: grid 100, expect: []}
  - {name: long_ptx, arguments: 2 10, expect: []}
  - {name: vector_add, expect: []}
