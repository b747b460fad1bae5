// The graph under the mouse and the keyboard.
class Graph {
  canvas = element("graph");
  scroller = element("scroller");
  tooltip = element("tooltip");
  painter = new GraphPainter(this.canvas, this.scroller);
  // The box that the arrow keys have reached, if they are in use.
  cursor = null;
  // The latest mouse event over the graph, until the mouse leaves or a key is used.
  pointer = null;

  constructor(view, { zoomTo }) {
    this.view = view;
    this.canvas.addEventListener("mousemove", (event) => {
      this.pointer = event;
      this.describeTarget();
    });
    this.canvas.addEventListener("mouseleave", () => {
      this.pointer = null;
      this.describeTarget();
    });
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxAt(event);
      if (box) {
        this.cursor = null;
        zoomTo(box);
      }
    });
    this.scroller.addEventListener("keydown", (event) => {
      const box = event.altKey ? null : this.boxAfter(event.key);
      if (box) {
        event.preventDefault();
        const isOutside = box.row <= view.zoomed.row && box !== view.zoomed;
        if (event.key === "Enter" || isOutside) {
          zoomTo(box);
        }
        this.cursor = box;
        this.pointer = null;
        this.scrollTo(box, 0);
        this.draw();
      }
    });
    this.scroller.addEventListener("blur", () => {
      this.cursor = null;
      this.draw();
    });
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  showZoom() {
    element("extent").style.height = `${this.view.boxes.rows * ROW_HEIGHT}px`;
    this.cursor = this.pointer = null;
    this.scrollTo(this.view.zoomed, 3);
  }

  // If the box is out of view or has fewer than `rowsBelow` in view below it.
  scrollTo(box, rowsBelow) {
    const { scrollTop, clientHeight } = this.scroller;
    const [top, bottom] = [box.row * ROW_HEIGHT, (box.row + 1 + rowsBelow) * ROW_HEIGHT];
    if (top < scrollTop || bottom > scrollTop + clientHeight) {
      this.scroller.scrollTop = top - Math.floor(clientHeight / ROW_HEIGHT / 4) * ROW_HEIGHT;
    }
  }

  draw() {
    this.painter.draw(this.view, this.cursor);
    this.describeTarget();
  }

  describeTarget() {
    if (this.pointer) {
      const box = this.boxAt(this.pointer);
      this.canvas.style.cursor = box ? "pointer" : "";
      this.showTooltip(box, this.pointer.clientX + 12, this.pointer.clientY);
      return;
    }
    const { left, top } = this.scroller.getBoundingClientRect();
    const x = this.painter.drawn.find(({ box }) => box === this.cursor)?.x ?? 0;
    const y = ((this.cursor?.row ?? 0) + 0.5) * ROW_HEIGHT - this.scroller.scrollTop;
    this.showTooltip(this.cursor, left + x, top + y);
  }

  boxAt({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const [offsetX, offsetY] = [clientX - left, clientY - top];
    return this.painter.drawn.find(({ x, y, width }) =>
      offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + ROW_HEIGHT)?.box;
  }

  // Undefined for a key that does nothing here.
  boxAfter(key) {
    const { boxes, zoomed } = this.view;
    const box = this.cursor ?? zoomed;
    const siblings = box.parent ? boxes.childrenOf(box.parent) : [box];
    return {
      ArrowUp: box.parent ?? box,
      ArrowDown: boxes.childrenOf(box)[0] ?? box,
      ArrowLeft: siblings[siblings.indexOf(box) - 1] ?? box,
      ArrowRight: siblings[siblings.indexOf(box) + 1] ?? box,
      Enter: box,
    }[key];
  }

  describe(box) {
    const { isBottomUp, root, threadsRow } = this.view.boxes;
    const figure = (which) => formatSums(box, which, root.total);
    const lines = [labelOf(box.label), bounded(data.functions[box.label]?.file ?? "")];
    if (!isBottomUp || box.row <= threadsRow) {
      lines.push(`Total: ${figure("total")}`, `Self: ${figure("self")}`, formatCalls(box));
    } else {
      const isFirst = box.row === threadsRow + 1;
      lines.push(`${isFirst ? "Self" : "Through this caller"}: ${figure("total")}`);
    }
    return lines.filter(Boolean).join("\n");
  }

  showTooltip(box, x, y) {
    const { tooltip } = this;
    tooltip.hidden = !box;
    if (box) {
      tooltip.textContent = this.describe(box);
      const fitsBelow = y + 16 + tooltip.offsetHeight <= innerHeight;
      tooltip.style.left = `${Math.max(Math.min(x, innerWidth - tooltip.offsetWidth - 4), 0)}px`;
      tooltip.style.top = `${fitsBelow ? y + 16 : y - tooltip.offsetHeight - 8}px`;
    }
  }
}
