# The 8 programs of Parboil that CUDA 12.9 builds, in their `cuda` versions. See docs/suites.md.
#
# Each is judged by the suite's sequential version, given the same arguments.
version: 1

folders:
  root:

variables:
  builds: ${root}/benchmarks/${name}/build
  cuda: ${builds}/cuda_default/${name}
  base: ${builds}/base_default/${name}
  cpu: ${builds}/cpu_default/${name}
  input: ${here}/../inputs.py

defaults:
  timeout: 600
  forbid: ["ocelot: error", CUDA error]

cases:
  - name: cutcp
    variables: {atoms: 2000, side: 28}
    setup:
      - ${input} atoms atoms.pqr ${atoms} ${side}
      - ${base} -i atoms.pqr -o expected.bin
    command: ${cuda} -i atoms.pqr -o result.bin
    compare: {file: result.bin, reference: expected.bin, format: f32, absolute: 1e-4, relative: 1e-5}
    when:
      emulator:
        variables: {atoms: 100, side: 6}

  - name: histo
    # With a smaller image, some threads of its first kernel divide by zero.
    setup:
      - ${input} bin_numbers image.bin 512 512 256 1024
      - ${base} -i image.bin -o expected.bmp -- 1
    command: ${cuda} -i image.bin -o result.bmp -- 1
    compare: {file: result.bmp, reference: expected.bmp, format: bytes}

  - name: lbm
    # Its lattice is always 120 by 120 by 150.
    variables: {steps: 4}
    setup:
      - ${input} obstacles obstacles.txt 120 120 150
      - ${cpu} -i obstacles.txt -o expected.bin -- ${steps}
    command: ${cuda} -i obstacles.txt -o result.bin -- ${steps}
    compare: {file: result.bin, reference: expected.bin, format: f32, absolute: 1e-6}
    when:
      emulator:
        variables: {steps: 2}

  - name: mri-gridding
    # It runs the sequential version itself, and writes 1 if the densities are the same.
    variables: {samples: 50000, size: 64}
    setup:
      - ${input} gridding_parameters scan.uks ${samples} ${size}
      - ${input} gridding_samples scan.uks.data ${samples}
      - printf '\1\0\0\0' > expected.bin
    command: ${cuda} -i scan.uks -o result.bin -- 32
    compare: {file: result.bin, reference: expected.bin, format: i32}
    when:
      emulator:
        variables: {samples: 3000, size: 16}

  - name: mri-q
    variables: {samples: 1536, voxels: 8192}
    setup:
      - ${input} scan scan.bin ${samples} ${voxels}
      - ${cpu} -i scan.bin -o expected.bin
    command: ${cuda} -i scan.bin -o result.bin
    compare: {file: result.bin, reference: expected.bin, format: f32, header: 4, absolute: 2e-3}
    when:
      emulator:
        variables: {voxels: 512}

  - name: sgemm
    variables: {m: 512, n: 320, k: 256}
    setup:
      - ${input} matrix a.txt ${m} ${k}
      - ${input} matrix bt.txt ${n} ${k}
      - ${base} -i a.txt,unused,bt.txt -o expected.txt
    command: ${cuda} -i a.txt,unused,bt.txt -o result.txt
    compare: {file: result.txt, reference: expected.txt, absolute: 2e-5, relative: 2e-5}
    when:
      emulator:
        variables: {m: 128, n: 160, k: 96}

  - name: stencil
    variables: {side: 128, cells: 524288}
    setup:
      - ${input} float_array grid.bin ${cells}
      - ${cpu} -i grid.bin -o expected.bin -- ${side} ${side} 32 3
    command: ${cuda} -i grid.bin -o result.bin -- ${side} ${side} 32 3
    compare: {file: result.bin, reference: expected.bin, format: f32, header: 4, absolute: 1e-7}
    when:
      emulator:
        variables: {side: 64, cells: 131072}

  - name: tpacf
    variables: {points: 2000}
    setup:
      - ${input} galaxies data.txt ${points}
      - ${input} galaxies first.txt ${points}
      - ${input} galaxies second.txt ${points}
      - ${base} -i data.txt,first.txt,second.txt -o expected.txt -- -n 2 -p ${points}
    command: ${cuda} -i data.txt,first.txt,second.txt -o result.txt -- -n 2 -p ${points}
    # Rounding moves a few pairs to the next bin.
    compare: {file: result.txt, reference: expected.txt, absolute: 8}
    when:
      emulator:
        variables: {points: 487}
