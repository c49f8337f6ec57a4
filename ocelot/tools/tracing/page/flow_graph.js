// The control-flow graph. Blocks lie in layers, each below all that lead to it except by a loop.

const NODE = { width: 84, height: 32, gapX: 12, gapY: 22, detour: 9 };

// The blocks that the entry of a function leads to, each before its successors except in loops.
function reversePostOrder(blocks, entry) {
  const order = [];
  const seen = new Set([entry]);
  const path = [{ block: entry, next: 0 }];
  while (path.length) {
    const top = path.at(-1);
    const successor = blocks[top.block].successors[top.next++];
    if (successor === undefined) {
      order.push(path.pop().block);
    } else if (!seen.has(successor)) {
      seen.add(successor);
      path.push({ block: successor, next: 0 });
    }
  }
  return order.reverse();
}

// Lists of blocks, with the functions one below another.
function layersOf(blocks) {
  const layers = [];
  blocks.forEach((block, entry) => {
    if (entry > 0 && blocks[entry - 1].function === block.function) return;
    const depths = new Map([[entry, layers.length]]);
    const placed = new Set();
    for (const index of reversePostOrder(blocks, entry)) {
      const depth = depths.get(index);
      (layers[depth] ??= []).push(index);
      placed.add(index);
      for (const next of blocks[index].successors.filter((each) => !placed.has(each))) {
        depths.set(next, Math.max(depths.get(next) ?? 0, depth + 1));
      }
    }
  });
  return layers;
}

// Gives each edge the innermost track that no shorter one beside it has. Returns their number.
function assignTracks(edges) {
  const tracks = [];
  const extent = (edge) => [edge.from.layer, edge.to.layer].sort((a, b) => a - b);
  const length = (edge) => Math.abs(edge.from.layer - edge.to.layer);
  for (const edge of edges.sort((a, b) => length(a) - length(b))) {
    const [top, bottom] = extent(edge);
    edge.track = tracks.findIndex((taken) => taken.every(([a, b]) => b <= top || a >= bottom));
    if (edge.track < 0) edge.track = tracks.push([]) - 1;
    tracks[edge.track].push([top, bottom]);
  }
  return tracks.length;
}

// An edge to the next layer is a curve; any other goes round the layers between, by way of `side`.
function edgeShape({ from, to, divergent }, side) {
  const shift = side === undefined ? 0 : Math.sign(side) * 26;
  const [x0, y0, x1, y1] = [from.x + shift, from.y + NODE.height, to.x + shift, to.y];
  const course =
    side === undefined
      ? `C${x0},${y0 + 12} ${x1},${y1 - 16} ${x1},${y1 - 4}`
      : `v7 H${side} V${y1 - 10} H${x1} v6`;
  return svg("g", { class: divergent ? "edge divergent" : "edge" },
    svg("path", { d: `M${x0},${y0} ${course}`, "stroke-linejoin": "round" }),
    svg("polygon", { points: `${x1 - 3},${y1 - 5} ${x1 + 3},${y1 - 5} ${x1},${y1}` }));
}

function nodeShape(kernel, index, place, share, choose) {
  const block = kernel.blocks[index];
  const first = kernel.instructions[block.begin];
  const isEntry = index === 0 || kernel.blocks[index - 1].function !== block.function;
  const name = isEntry ? (index === 0 ? "entry" : kernel.functions[block.function]) : blockName(kernel, index);
  const box = { x: -NODE.width / 2, width: NODE.width, height: NODE.height, rx: 5 };
  return svg("g",
    { class: first.warps ? "node" : "node unused", "data-block": index, style: `--share: ${share}`,
      transform: `translate(${place.x},${place.y})`, click: () => choose(range(block.begin, block.end)) },
    svg("title", {}, `${name}: ${plural(block.end - block.begin, "instruction")}, ` +
      `${plural(first.warps, "warp visit")}, ${plural(first.threads, "thread visit")}`),
    svg("rect", { ...box, class: "ground" }), svg("rect", box),
    svg("text", { y: 13, "text-anchor": "middle" }, shortened(name.replace("$L__", ""), 12)),
    svg("text", { y: 26, "text-anchor": "middle", class: "faint" },
      first.warps ? `${compact(first.warps)} at ${percent(first.threads, 32 * first.warps)}` : "not run"));
}

function blockName(kernel, index) {
  return kernel.blocks[index].label || `block ${index}`;
}

// `heatOf` takes an instruction, and `choose` is called with the pcs of a block that is clicked.
function flowGraph(kernel, heatOf, choose) {
  const layers = layersOf(kernel.blocks);
  const places = new Map();
  layers.forEach((layer, depth) => layer.forEach((index, column) => places.set(index, {
    layer: depth,
    x: (column - (layer.length - 1) / 2) * (NODE.width + NODE.gapX),
    y: depth * (NODE.height + NODE.gapY),
  })));
  const edges = [...places].flatMap(([index, from]) => {
    const block = kernel.blocks[index];
    const divergent = kernel.instructions[block.end - 1].splits > 0;
    return block.successors.map((next) => ({ from, to: places.get(next), divergent }));
  });
  const loops = edges.filter((edge) => edge.to.layer <= edge.from.layer);
  const skips = edges.filter((edge) => edge.to.layer > edge.from.layer + 1);
  const half = (most(layers, (layer) => layer.length) * (NODE.width + NODE.gapX)) / 2;
  const left = half + NODE.detour * assignTracks(loops) + 2;
  const width = left + half + NODE.detour * assignTracks(skips) + 2;
  const height = layers.length * (NODE.height + NODE.gapY) + 2;

  const heats = kernel.blocks.map((block) => sum(kernel.instructions.slice(block.begin, block.end), heatOf));
  const hottest = most(heats, (heat) => heat) || 1;
  return svg("svg", { width, height, viewBox: `${-left} -12 ${width} ${height}` },
    edges.filter((edge) => edge.track === undefined).map((edge) => edgeShape(edge)),
    loops.map((edge) => edgeShape(edge, -half - NODE.detour * (edge.track + 0.5))),
    skips.map((edge) => edgeShape(edge, half + NODE.detour * (edge.track + 0.5))),
    [...places].map(([index, place]) => nodeShape(kernel, index, place, heats[index] / hottest, choose)));
}
