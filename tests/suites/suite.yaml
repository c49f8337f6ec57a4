# Ocelot's own programs for the workloads of three benchmark suites. See README.md.
version: 1

folders:
  programs: ${prefix}/tests/suites
variables:
  size: 1

matrix:
  devices: [cpu, emulator]

defaults:
  command: ${programs}/${name} ${size}
  expect: PASSED
  timeout: 300

cases:
  - {name: convolution, tags: sdk}
  - {name: dct, tags: sdk}
  - {name: fdtd, tags: sdk}
  - {name: mandelbrot, tags: sdk}
  - {name: monte_carlo, tags: sdk}
  - {name: nbody, tags: sdk}
  - {name: radix_sort, tags: sdk}
  - {name: sorting_networks, tags: sdk}
  - {name: cutcp, tags: parboil}
  - {name: histo, tags: parboil}
  - {name: lbm, tags: parboil}
  - {name: mri_q, tags: parboil}
  - {name: sad, tags: parboil}
  - {name: spmv, tags: parboil}
  - {name: stencil, tags: parboil}
  - {name: tpacf, tags: parboil}
  - {name: backprop, tags: rodinia}
  - {name: bfs, tags: rodinia}
  - {name: hotspot, tags: rodinia}
  - {name: kmeans, tags: rodinia}
  - {name: lud, tags: rodinia}
  - {name: nw, tags: rodinia}
  - {name: pathfinder, tags: rodinia}
  - {name: srad, tags: rodinia}
