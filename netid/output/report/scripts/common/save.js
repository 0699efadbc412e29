// Saving a table or a picture, with no server.

const CAPTION = { font: 13, line: 18, margin: 10 }; // pixels

function download(name, blob) {
  element("a", [], { href: URL.createObjectURL(blob), download: name }).click();
}

// Text that a spreadsheet would run gets a leading apostrophe, as in output/table.py.
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  return `"${/^([\t\r]|\s*[=+\-@])/.test(cell) ? "'" : ""}${cell.replaceAll('"', '""')}"`;
}

// `records` are objects with the same keys. Excel takes a CSV for UTF-8 only after a byte order mark.
function saveTable(name, records) {
  const lines = [Object.keys(records[0]), ...records.map(Object.values)].map(
    (cells) => `${cells.map(csvCell).join(",")}\r\n`,
  );
  download(`${name}.csv`, new Blob(["\ufeff", ...lines], { type: "text/csv" }));
}

function wrapped(pen, text, width) {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > width) lines.push("");
    lines[lines.length - 1] += `${word} `;
  }
  return lines;
}

// A canvas with `ratio` dots to a pixel, above a caption of paragraphs that each have a text and a color.
function savePicture(name, source, ratio, caption) {
  const canvas = element("canvas");
  const [pen, font] = [canvas.getContext("2d"), `${CAPTION.font * ratio}px sans-serif`];
  const [line, margin] = [CAPTION.line * ratio, CAPTION.margin * ratio];
  pen.font = font;
  const rows = caption.flatMap(({ text, color }) =>
    wrapped(pen, text, source.width - 2 * margin).map((text) => ({ text, color })),
  );
  Object.assign(canvas, { width: source.width, height: source.height + line * rows.length + margin });
  Object.assign(pen, { font, fillStyle: "white" }).fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(source, 0, 0);
  rows.forEach(({ text, color = data.colors.ink }, index) => {
    Object.assign(pen, { fillStyle: color }).fillText(text, margin, source.height + line * (index + 1));
  });
  canvas.toBlob((blob) => download(`${name}.png`, blob));
}
