// The pictures of one warp's request, and the chart of arithmetic intensity.

const PICTURE = { width: 400, height: 150, cell: 12.5 };
const SECTOR_BYTES = 32;
const MOST_DRAWN_BYTES = 128;

const lanesOf = (sample) => range(0, 32).filter((lane) => (sample.lanes >>> lane) & 1);

// The numbers of the units of that size which a lane's access touches.
function unitsOf(sample, lane, size) {
  const first = Math.floor(sample.addresses[lane] / size);
  const end = Math.ceil((sample.addresses[lane] + Math.min(sample.bytes, MOST_DRAWN_BYTES)) / size);
  return range(first, end);
}

// Lanes above and sectors below. What is fetched but not asked for is the colour of heat.
function sectorPicture(sample) {
  const lanes = lanesOf(sample);
  const sectors = [...new Set(lanes.flatMap((lane) => unitsOf(sample, lane, SECTOR_BYTES)))];
  sectors.sort((a, b) => a - b);
  const pitch = PICTURE.width / sectors.length;
  const width = pitch - Math.min(3, pitch / 4);
  const xOf = (address) => sectors.indexOf(Math.floor(address / SECTOR_BYTES)) * pitch +
    ((address % SECTOR_BYTES) / SECTOR_BYTES) * width;
  const usedPart = (lane, sector) => {
    const begin = Math.max(sample.addresses[lane], sector * SECTOR_BYTES);
    const end = Math.min(sample.addresses[lane] + sample.bytes, (sector + 1) * SECTOR_BYTES);
    return svg("rect", { class: "used", x: xOf(begin), y: 100, height: 28, width: ((end - begin) / SECTOR_BYTES) * width });
  };
  const span = (sectors.at(-1) - sectors[0] + 1) * SECTOR_BYTES;
  return [
    svg("text", { class: "faint", y: 11 }, "lanes 0 to 31"),
    range(0, 32).map((lane) => svg("rect", {
      class: lanes.includes(lane) ? "used" : "idle", x: lane * PICTURE.cell, y: 16, width: 11, height: 11, rx: 2,
    }, svg("title", {}, `lane ${lane}` + (lanes.includes(lane) ? `: 0x${sample.addresses[lane].toString(16)}` : "")))),
    lanes.map((lane) => svg("line", {
      class: "link", x1: lane * PICTURE.cell + 5.5, y1: 27, y2: 100,
      x2: xOf(sample.addresses[lane] + Math.min(sample.bytes, 16) / 2),
    })),
    sectors.map((_, i) => svg("rect", { class: "wasted", x: i * pitch, y: 100, width, height: 28 })),
    lanes.map((lane) => unitsOf(sample, lane, SECTOR_BYTES).map((sector) => usedPart(lane, sector))),
    svg("text", { class: "faint", y: 142 }, `32-byte sectors, spread over ${count(span)} bytes; blue is what is used`),
  ];
}

// A column for each bank and a row for each wavefront. A row that a conflict adds is hot.
function bankPicture(sample) {
  const cells = [];
  let rows = 0;
  for (let first = 0; first < 32; first += sample.phaseLanes) {
    const banks = range(0, 32).map(() => []);
    for (const lane of lanesOf(sample).filter((each) => each >= first && each < first + sample.phaseLanes)) {
      for (const word of unitsOf(sample, lane, 4)) {
        const words = banks[word % 32];
        if (words.includes(word)) continue;
        cells.push({ bank: word % 32, row: rows + words.length, isConflict: words.length > 0, lane, word });
        words.push(word);
      }
    }
    rows += most(banks, (words) => words.length);
  }
  const pitch = Math.min(PICTURE.cell, 112 / rows);
  const box = (bank, row) => ({ x: bank * PICTURE.cell, y: 16 + row * pitch, width: 11, height: pitch * 0.8 });
  return [
    svg("text", { class: "faint", y: 11 }, "banks 0 to 31"),
    range(0, 32).map((bank) => svg("rect", { ...box(bank, 0), height: pitch * (rows - 0.2), class: "idle", opacity: 0.4 })),
    cells.map((cell) => svg("rect", { ...box(cell.bank, cell.row), class: cell.isConflict ? "conflict" : "used" },
      svg("title", {}, `lane ${cell.lane}: 0x${(4 * cell.word).toString(16)}`))),
    svg("text", { class: "faint", y: 30 + rows * pitch }, "a row for each wavefront; orange waits for its bank"),
  ];
}

function accessFigure(sample, title, choose) {
  const isGlobal = sample.space === "global";
  const cost = plural(sample.actual, isGlobal ? "sector" : "wavefront");
  const isWasteful = sample.actual > sample.ideal;
  return html("figure", { click: () => choose([sample.pc]), title: `block (${sample.block}), warp ${sample.warp}` },
    html("figcaption", {}, html("code", {}, title), `${sample.space} ${sample.access}: `,
      html("b", { class: isWasteful ? "bad" : "" }, cost),
      isWasteful ? ` where ${sample.ideal} would do` : ", the fewest possible"),
    svg("svg", { width: PICTURE.width, height: PICTURE.height }, isGlobal ? sectorPicture(sample) : bankPicture(sample)));
}

// The chosen kernel first and then the others, on a logarithmic axis.
function intensityChart(kernels, chosen) {
  const rated = [chosen, ...kernels.filter((kernel) => kernel !== chosen)].filter((kernel) => kernel.arithmetic_intensity > 0);
  const facts = html("p", { class: "empty", style: "padding: 8px 12px 0" },
    `${brief(chosen.flops)} FLOP for ${brief(chosen.global_bytes)} bytes in sectors`);
  if (!rated.length) return facts;
  const powers = rated.map((kernel) => Math.log10(kernel.arithmetic_intensity));
  const [low, high] = [Math.floor(Math.min(-1, ...powers) - 0.1), Math.ceil(Math.max(0, ...powers) + 0.1)];
  const xOf = (power) => 24 + ((power - low) / (high - low)) * 272;
  const height = 26 + 30 * rated.length;
  return [facts, svg("svg", { width: 314, height },
    range(low, high + 1).map((power) => [
      svg("line", { class: "rule", x1: xOf(power), x2: xOf(power), y1: 20, y2: height }),
      svg("text", { class: "faint", x: xOf(power), y: 16, "text-anchor": "middle" }, compact(10 ** power)),
    ]),
    rated.map((kernel, i) => [
      svg("text", { x: 27, y: 35 + 30 * i }, `${shortened(kernel.name, 34)}: ${compact(kernel.arithmetic_intensity)}`),
      svg("rect", { class: "used", opacity: kernel === chosen ? 1 : 0.35, x: 24, y: 40 + 30 * i, height: 7, width: xOf(powers[i]) - 24 }),
    ]))];
}
