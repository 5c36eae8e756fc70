// Selecting words in a document, with the pointer or the keyboard.

/** `span` is the selection. `onpick` is told whether it has yet to be painted and brought into sight. */
export class Picker {
  span = null;
  #anchor = null;

  constructor(frame, viewer, onpick) {
    Object.assign(this, { frame, viewer, onpick });
    frame.onpointerdown = frame.onpointermove = (event) => this.#drag(event);
    frame.addEventListener("keydown", (event) => this.#step(event));
    document.onselectionchange = () => this.#follow();
    document.oncopy = (event) => {
      if (document.activeElement !== frame || !this.span || !getSelection().isCollapsed) return;
      event.clipboardData.setData("text/plain", viewer.document.text.slice(...this.span));
      event.preventDefault();
    };
  }

  /** `reach` is the other end of the selection, if it is longer than `anchor`. */
  set(anchor, reach = anchor) {
    [this.#anchor, this.reach] = [anchor, reach];
    this.span = anchor && [Math.min(anchor[0], reach[0]), Math.max(anchor[1], reach[1])];
  }

  /** On a page's picture, whole words are selected by their boxes. */
  #drag(event) {
    const isStart = event.type === "pointerdown";
    const sheet = event.buttons === 1 && this.viewer.sheets.find((each) => each.element.contains(event.target));
    const word = sheet?.wordAt?.(event);
    if (!word || (!isStart && event.pointerType === "touch")) return;
    this.set(isStart && !event.shiftKey ? word : (this.#anchor ?? word), word);
    this.onpick({ paint: true });
  }

  /** In text, the browser selects. */
  #follow() {
    const range = !getSelection().isCollapsed && getSelection().getRangeAt(0);
    if (!range || !this.frame.contains(range.startContainer)) return;
    const pieces = [...this.frame.querySelectorAll("[data-start]")].filter((piece) => range.intersectsNode(piece));
    const offset = (piece, node, within, otherwise) => {
      const before = new Range();
      before.selectNodeContents(piece);
      if (piece.contains(node)) before.setEnd(node, within);
      else if (otherwise === "start") before.collapse(true);
      return Number(piece.dataset.start) + before.toString().length;
    };
    if (!pieces.length) return;
    const start = offset(pieces[0], range.startContainer, range.startOffset, "start");
    this.set([start, offset(pieces.at(-1), range.endContainer, range.endOffset, "end")]);
    this.onpick({});
  }

  /** Left and right go from word to word. With Shift, they take the words in. */
  #step(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || !this.viewer.document) return;
    event.preventDefault();
    const { text } = this.viewer.document;
    const [start, end] = (this.span && this.reach) ?? Array(2).fill(this.viewer.startInSight());
    const from = direction > 0 ? end : Math.max(0, start - 500);
    const near = text.slice(from, direction > 0 ? end + 500 : start);
    const found = [...near.matchAll(/\S+/g)].at(direction > 0 ? 0 : -1);
    if (!found) return;
    const word = [from + found.index, from + found.index + found[0].length];
    getSelection().removeAllRanges();
    this.set(event.shiftKey ? (this.#anchor ?? word) : word, word);
    this.onpick({ paint: true, reveal: true });
  }
}
