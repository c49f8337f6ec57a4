# A description of version 1, which every later release must run.
version: 1
file: kernels.ptx
kernel: weigh
grid: 1
block: [4, 1, 1]
cluster: 1
shared: 16
arguments:
  - name: job
    align: 8
    fields:
      - {type: u8, value: 3}
      - {name: out, type: s32, shape: [2, 2], range: {start: -100, step: 100}, print: true}
variables:
  weights:
    type: s32
    values: [1, 2, 3, 4]
    print: true
  calls: {print: true}
