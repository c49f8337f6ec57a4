// Puts the page together, and keeps source, PTX, graph and pictures on the same selection.

const FIELDS = ["text", "block", "file", "line", "ptxLine", "warps", "threads", "splits",
  "requests", "sectors", "excessSectors", "wavefronts", "conflicts"];
const MOST_PICTURES = 12;

// What the heat can show. `total` sums a field over the kernel.
const HEATS = [
  { name: "Warp instructions", of: (i) => i.warps, detail: (total) => `${brief(total("threads"))} by threads` },
  { name: "Idle lanes", of: (i) => 32 * i.warps - i.threads,
    detail: (total) => `${percent(total("threads"), 32 * total("warps"))} of lanes active` },
  { name: "Divergent branches", of: (i) => i.splits, isWaste: true, detail: (_, kernel) => `of ${brief(kernel.branches)} branches` },
  { name: "Excess sectors", of: (i) => i.excessSectors, isWaste: true,
    detail: (total) => `of ${brief(total("sectors"))} in ${brief(total("requests"))} requests` },
  { name: "Bank conflicts", of: (i) => i.conflicts, isWaste: true, detail: (total) => `in ${brief(total("wavefronts"))} wavefronts` },
];

const kernels = JSON.parse(document.getElementById("data").textContent);
for (const kernel of kernels) {
  kernel.instructions = kernel.instructions.map((values, pc) =>
    ({ pc, ...Object.fromEntries(FIELDS.map((field, i) => [field, values[i]])) }));
}

// `rows` holds the rows of source and PTX, each with its instructions.
const state = { kernel: null, heat: null, rows: [] };

const fileName = (file) => file.path.split(/[\\/]/).at(-1);
const placeOf = (instruction) => (instruction.file < 0 ? `PTX line ${instruction.ptxLine}`
  : `${fileName(state.kernel.files[instruction.file])}:${instruction.line}`);
const heatOfAll = (instructions) => sum(instructions, state.heat.of);

// `entries` are headings, which are strings, and lines.
function listing(entries) {
  const hottest = most(entries, (entry) => heatOfAll(entry.instructions ?? [])) || 1;
  return html("table", {}, entries.map((entry) => {
    if (typeof entry === "string") return html("tr", {}, html("th", { colspan: 3 }, entry));
    const { number, text, instructions } = entry;
    const heat = heatOfAll(instructions);
    const row = html("tr", {}, html("td", {}, number), html("td", {}, heat ? brief(heat) : ""), html("td", {}, text));
    row.classList.toggle("unused", !instructions.some((each) => each.warps));
    if (!instructions.length) return row;
    row.classList.add("line");
    state.rows.push({ row, instructions, heat });
    return filled(row, {
      style: `--share: ${heat / hottest}`,
      title: HEATS.map((each) => `${each.name}: ${count(sum(instructions, each.of))}`).join("\n"),
      click: () => select(instructions.map((each) => each.pc), row),
    }, []);
  }));
}

function sourceEntries(kernel) {
  const byLine = kernel.files.map(() => new Map());
  for (const each of kernel.instructions.filter(({ file }) => file >= 0)) {
    if (!byLine[each.file].has(each.line)) byLine[each.file].set(each.line, []);
    byLine[each.file].get(each.line).push(each);
  }
  return kernel.files.flatMap((file, index) => [
    fileName(file) + (file.found ? "" : ` (cannot be read at ${file.path})`),
    ...file.lines.flatMap(([number, text], i) => [
      ...(i > 0 && file.lines[i - 1][0] !== number - 1 ? ["⋮"] : []),
      { number, text, instructions: byLine[index].get(number) ?? [] },
    ]),
  ]);
}

function ptxEntries(kernel) {
  return kernel.blocks.flatMap((block, index) => [
    ...(kernel.blocks[index - 1]?.function === block.function ? [] : [shortened(kernel.functions[block.function], 80)]),
    ...(index > 0 ? [`${blockName(kernel, index)}:`] : []),
    ...kernel.instructions.slice(block.begin, block.end)
      .map((each) => ({ number: each.ptxLine, text: each.text, instructions: [each] })),
  ]);
}

function showAccesses(pcs) {
  const { instructions, samples } = state.kernel;
  const waste = ({ pc }) => instructions[pc].excessSectors + instructions[pc].conflicts;
  const shown = [...samples].sort((a, b) => pcs.has(b.pc) - pcs.has(a.pc) || waste(b) - waste(a));
  show("accesses-of", "the worst request of each instruction; those selected come first");
  show("accesses", shown.length
    ? shown.slice(0, MOST_PICTURES).map((sample) =>
      accessFigure(sample, `${placeOf(instructions[sample.pc])}  ${instructions[sample.pc].text}`, select))
    : html("p", { class: "empty" }, "This kernel made no global or shared access."));
  document.getElementById("accesses").scrollLeft = 0;
}

// Scrolls the pane alone, and only if the element is out of sight.
function reveal(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
}

// `clicked` is the row that the choice came from, if it came from one.
function select(chosen, clicked) {
  const pcs = new Set(chosen);
  const blocks = new Set(chosen.map((pc) => state.kernel.instructions[pc].block));
  for (const { row, instructions } of state.rows) {
    row.classList.toggle("selected", instructions.some((each) => pcs.has(each.pc)));
  }
  for (const node of document.querySelectorAll(".node")) {
    node.classList.toggle("selected", blocks.has(Number(node.dataset.block)));
  }
  const selected = state.rows.filter(({ row }) => row.classList.contains("selected")).sort((a, b) => b.heat - a.heat);
  for (const pane of ["source", "ptx", "flow"].map((id) => document.getElementById(id))) {
    const target = selected.find(({ row }) => pane.contains(row))?.row ?? pane.querySelector(".selected");
    if (target && !pane.contains(clicked ?? null)) reveal(pane, target);
  }
  showAccesses(pcs);
}

function showTiles(kernel) {
  const total = (field) => sum(kernel.instructions, (each) => each[field]);
  show("tiles", HEATS.map((heat) => {
    const value = sum(kernel.instructions, heat.of);
    return html("button", { "aria-pressed": heat === state.heat, title: "Colour the lines by this", click: () => showHeat(heat) },
      html("span", {}, heat.name),
      html("b", { class: heat.isWaste && value ? "bad" : "" }, brief(value)),
      html("span", { class: "note" }, heat.detail(total, kernel)));
  }));
}

function showHeat(heat) {
  const { kernel } = state;
  Object.assign(state, { heat, rows: [] });
  showTiles(kernel);
  show("heat", `heat: ${heat.name.toLowerCase()}`);
  show("source", kernel.files.length ? listing(sourceEntries(kernel))
    : html("p", { class: "empty" }, "Compile with -lineinfo to see the source."));
  show("ptx", listing(ptxEntries(kernel)));
  show("flow", flowGraph(kernel, heat.of, select));
  const hottest = state.rows.reduce((best, row) => (row.heat > best.heat ? row : best));
  select(hottest.instructions.map((each) => each.pc));
}

// The heat starts on what the kernel wastes most of.
function showKernel(kernel) {
  state.kernel = kernel;
  const largest = kernels[0].warp_instructions || 1;
  show("kernels", kernels.map((each) =>
    html("button", { "aria-pressed": each === kernel, title: each.name, click: () => showKernel(each) },
      html("b", {}, each.name),
      html("span", { class: "note" }, `${brief(each.warp_instructions)} warp instructions`),
      html("div", { class: "share", style: `width: ${(100 * each.warp_instructions) / largest}%` }))));
  show("name", kernel.name);
  show("shape", plural(kernel.launches, "launch", "launches"),
    `${kernel.launches > 1 ? ", the first with" : ":"} grid ${kernel.grid}, block ${kernel.block}`,
    kernel.unfinished ? html("b", { class: "bad" }, `; ${count(kernel.unfinished)} did not complete`) : "");
  show("intensity", intensityChart(kernels, kernel));
  const wasted = (heat) => (heat.isWaste ? sum(kernel.instructions, heat.of) : 0);
  showHeat(HEATS.reduce((best, heat) => (wasted(heat) > wasted(best) ? heat : best)));
}

if (kernels.length) {
  showKernel(kernels[0]);
} else {
  document.querySelector("main").replaceChildren(html("p", { class: "empty" }, "No kernel was launched."));
}
