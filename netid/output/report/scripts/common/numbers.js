// Numbers in words, and packed series.

const LEAST_WEIGHT = 0.0001; // a smaller one removes nothing that a record could show
const LEAST_SHARE = 0.001; // per cent are given to one place
const SURE = 0.999; // probabilities are given to three places
const MISSING = 65535; // as in packing.py

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const figures = (value, digits = 3) =>
  value == null ? "unknown" : String(Number(value.toPrecision(digits)));
const weightText = (value) => (value != null && value < LEAST_WEIGHT ? `< ${LEAST_WEIGHT}` : figures(value));
const chance = (value) => (value > SURE ? "> 0.999" : value < 1 - SURE ? "< 0.001" : value.toFixed(3));
const percent = (share) => `${(100 * Math.max(share, 0)).toFixed(share > 0.99 || share < 0.1 ? 1 : 0)} %`;
const shareText = (share) => (share < LEAST_SHARE ? `under ${percent(LEAST_SHARE)}` : percent(share));

// The least and the greatest of those values that are numbers.
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values)
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

// The inverse of `pack` in packing.py. A value is rounded to the digits that its step resolves.
function unpack([low, step, text]) {
  const bytes = new DataView(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)).buffer);
  const unit = 10 ** Math.ceil(Math.log10(step));
  return Array.from({ length: bytes.byteLength / 2 }, (_, index) => {
    const count = bytes.getUint16(2 * index, true);
    if (count === MISSING) return NaN;
    return step ? Math.round((low + step * count) / unit) * unit : low;
  });
}
