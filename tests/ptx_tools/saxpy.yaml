version: 1
kernel: saxpy
grid: 2
block: 4
arguments:
  - 6
  - 2.5
  - {name: x, type: f32, shape: 6, range: {start: 1}}
  - {name: y, type: f32, shape: 6, fill: 10, print: true}
