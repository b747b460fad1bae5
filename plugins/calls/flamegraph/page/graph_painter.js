// Draws the boxes that are in view, and remembers where.

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 0.5;
const NARROWEST_LABEL = 24;
const STRIPE_HEIGHT = 3;
const MATCH_COLOR = "#e07bf0";
const CHOSEN_COLOR = "#0b57d0";

class GraphPainter {
  // {box, x, y, width} for each rectangle on screen.
  drawn = [];

  constructor(canvas, scroller) {
    Object.assign(this, { canvas, scroller, context: canvas.getContext("2d") });
  }

  draw(view, cursor) {
    const { canvas, scroller, context } = this;
    const { boxes, zoomed } = view;
    const width = scroller.clientWidth;
    const height = Math.min(scroller.clientHeight, boxes.rows * ROW_HEIGHT);
    const top = scroller.scrollTop;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";

    this.drawn = [];
    const place = (box, x, boxWidth) => {
      const y = box.row * ROW_HEIGHT - top;
      if (y > -ROW_HEIGHT && y < height) {
        this.drawn.push({ box, x, y, width: boxWidth });
      }
    };
    for (let box = zoomed.parent; box; box = box.parent) {
      place(box, 0, width);
    }
    const scale = width / (boxes.widthOf(zoomed) || 1);
    const lastRow = (top + height) / ROW_HEIGHT;
    for (const waiting = [[zoomed, 0]]; waiting.length > 0;) {
      let [box, x] = waiting.pop();
      place(box, x, box === zoomed ? width : boxes.widthOf(box) * scale);
      for (const child of box.row < lastRow ? boxes.childrenOf(box) : []) {
        if (boxes.widthOf(child) * scale < NARROWEST_BOX) {
          break;
        }
        waiting.push([child, x]);
        x += boxes.widthOf(child) * scale;
      }
    }
    this.drawn.forEach((rectangle) => this.drawBox(view, rectangle, cursor));
  }

  drawBox(view, { box, x, y, width }, cursor) {
    const { context } = this;
    const inner = width > 2 ? width - 1 : width;
    context.fillStyle = box === cursor ? CHOSEN_COLOR
      : view.matches?.[box.label] ? MATCH_COLOR : view.colors.colorOf(box.label, box);
    context.globalAlpha = box.row < view.zoomed.row ? 0.6 : 1;
    context.fillRect(x, y, inner, ROW_HEIGHT - 1);
    context.globalAlpha = 1;
    // Bottom-up, a box below the first row holds only a part of its calls.
    const hasCounts = !view.boxes.isBottomUp;
    if (hasCounts) {
      this.drawFaults(box, x, y + ROW_HEIGHT - 1 - STRIPE_HEIGHT, inner);
    }
    if (box.label === view.chosen && box.label !== NONE) {
      context.strokeStyle = CHOSEN_COLOR;
      const line = context.lineWidth = Math.min(2, inner / 2);
      context.strokeRect(x + line / 2, y + line / 2, inner - line, ROW_HEIGHT - 1 - line);
    }
    if (width >= NARROWEST_LABEL) {
      const isDark = box === cursor || (DARK_SCHEME.matches && !view.matches?.[box.label]);
      const count = hasCounts && box.calls > 1 ? `  ×${formatCount(box.calls)}` : "";
      context.fillStyle = isDark ? "#ffffff" : "#15191d";
      context.fillText(this.labelWithin(box.label, count, width - 8), x + 4, y + ROW_HEIGHT / 2);
    }
  }

  drawFaults(box, x, y, width) {
    const narrowest = 6;
    let used = 0;
    for (const what of Object.keys(FAULT_COLORS).filter((name) => box[name] > 0)) {
      const share = box[what] / (box.calls + box.unfinished);
      const stripe = Math.min(width - used, Math.max(narrowest, share * width));
      this.context.fillStyle = faultColor(what);
      this.context.fillRect(x + used, y, stripe, STRIPE_HEIGHT);
      used += stripe;
    }
  }

  labelWithin(index, count, room) {
    const widthOf = (text) => this.context.measureText(text).width;
    if (widthOf(labelOf(index) + count) <= room) {
      return labelOf(index) + count;
    }
    let text = widthOf(labelOf(index)) <= room ? labelOf(index) : shortLabelOf(index);
    for (let length = text.length, width = widthOf(text); width > room; width = widthOf(text)) {
      length = Math.min(length - 1, Math.floor(length * room / width));
      if (length < 2) {
        return "";
      }
      text = `${text.slice(0, length)}…`;
    }
    return text;
  }
}
