// The ways to colour boxes. Each has `colorOf(function's index, sums)`, and `legend(roots, whole)`,
// which gives [colour, text] pairs to follow its `heading`.

const DARK_SCHEME = matchMedia("(prefers-color-scheme: dark)");

// Hue, saturation and lightness. Only the user's own code is warm and strong.
const OWN_TONE = [30, 98, 62];
const STANDARD_TONE = [215, 16, 82];
const NEUTRAL_TONE = [213, 15, 88];
const OTHER_TONE = [45, 16, 78];
const PACKAGE_TONES = [
  [207, 62, 76], [140, 40, 73], [258, 52, 82], [180, 42, 68], [75, 42, 73], [335, 42, 83],
];
const KINDS = {
  python: ["Python", [30, 88, 70]],
  native: ["Native", [215, 52, 72]],
  kernel: ["Kernel", [98, 52, 70]],
  traced: ["Traced calls", [168, 52, 68]],
  lost: [UNKNOWN_CODE, STANDARD_TONE],
};

// On a dark page the strong tones stay the ones that stand out, and all bear light text.
function hsl([hue, saturation, lightness]) {
  return DARK_SCHEME.matches
    ? `hsl(${hue} ${0.8 * saturation}% ${22 + 0.42 * (90 - lightness)}%)`
    : `hsl(${hue} ${saturation}% ${lightness}%)`;
}

// Stripes along the foot of a box, each as wide as its share of the calls.
const FAULT_COLORS = { raised: ["#d1121f", "#ff6b6b"], unfinished: ["#5b21b6", "#c9adff"] };
const faultColor = (what) => FAULT_COLORS[what][DARK_SCHEME.matches ? 1 : 0];

// Neighbours of one group differ a little, by their names.
function shadeOf([hue, saturation, lightness], name) {
  let hash = 0;
  for (const character of bounded(name)) {
    hash = (Math.imul(hash, 31) + character.codePointAt(0)) >>> 0;
  }
  return hsl([hue - 6 + hash % 13, saturation, lightness - 4 + (hash >>> 6) % 9]);
}

class GroupColors {
  heading = "Self:";
  shades = [];

  // `groups` has a name for each function, and `tones` a tone for each name, in the legend's order.
  constructor(groups, tones) {
    Object.assign(this, { groups, tones });
  }

  colorOf(index) {
    return index === NONE || index >= FIRST_PROCESS ? hsl(NEUTRAL_TONE) : this.shades[index] ??=
      shadeOf(this.tones.get(this.groups[index]), data.functions[index].name);
  }

  legend(roots, whole) {
    const present = stacks.tally(roots, (node) => this.groups[stacks.labels[node]]);
    return [...this.tones].flatMap(([group, tone]) => present.filter(({ key }) => key === group)
      .map(({ self }) => [hsl(tone), `${group} ${formatPercent(self, whole)}`]));
  }
}

function colorsByPackage() {
  const packages = data.functions.map(packageOf);
  const tones = new Map([[OWN_CODE, OWN_TONE]]);
  stacks.tally(stacks.roots, (node) => packages[stacks.labels[node]])
    .filter(({ key }) => ![OWN_CODE, STANDARD_LIBRARY, UNKNOWN_CODE].includes(key))
    .sort((one, other) => other.total - one.total)
    .slice(0, PACKAGE_TONES.length)
    .forEach(({ key }, rank) => tones.set(key, PACKAGE_TONES[rank]));
  tones.set(STANDARD_LIBRARY, STANDARD_TONE).set("Other", OTHER_TONE);
  return new GroupColors(packages.map((name) => tones.has(name) ? name : "Other"), tones);
}

function colorsByKind() {
  const groups = data.functions.map(({ kind }) => KINDS[kind]?.[0]);
  return new GroupColors(groups, new Map(Object.values(KINDS)));
}

function colorsByChange() {
  // Small boxes stay pale, and so does a change that may be chance.
  const damping = stacks.roots.reduce((sum, root) => sum + stacks.totals[root], 0) / 100;
  const doubt = 0.35;
  const clamp = (strength) => Math.max(-1, Math.min(1, strength));
  const color = (strength) => {
    const size = Math.abs(strength);
    return hsl([strength > 0 ? 4 : 214, 90 * Math.min(1, 3 * size), 89 - 24 * size]);
  };
  return {
    heading: "Total:",
    colorOf(_index, { total, base, change, significantChange }) {
      const strengthOf = (part) => clamp(2 * part / (Math.max(total, base.total) + damping || 1));
      const [whole, proven] = [strengthOf(change), strengthOf(significantChange)];
      const least = whole * proven > 0 ? Math.min(Math.abs(whole), Math.abs(proven)) : 0;
      return color(Math.sign(whole) * Math.max(doubt * Math.abs(whole), least));
    },
    legend: () => [
      [color(1), "Doubled or new, significantly"], [color(doubt), "Grew"],
      [color(0), "Much the same"], [color(-doubt), "Shrank"],
      [color(-1), "Halved or gone, significantly"],
    ],
  };
}

// The first is the default.
const COLORINGS = new Map([
  ...isComparison ? [["change", colorsByChange]] : [],
  ["package", colorsByPackage],
  ["kind", colorsByKind],
]);
