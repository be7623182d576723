import { byId } from '../dom.js';

const SIDES = ['Before', 'After'] as const;
type Side = (typeof SIDES)[number];

/** The least scale at which labels can be read. */
const READABLE = 0.75;
const [SMALLEST, LARGEST] = [0.02, 4];
const ZOOM_STEP = 1.25;
/** How much the scale changes for each pixel that the wheel turns. */
const WHEEL_STEP = 1.002;
/** Measures of the picture, in its own units: a caption, the least width for one, and the glow around a mark. */
const [CAPTION_HEIGHT, NARROWEST, GLOW] = [32, 300, 5];

/** Shows one side of a picture of differences at a time, to zoom and to scroll. */
export class Picture {
  readonly #frame = byId<HTMLElement>('diff');
  #sides: Record<Side, SVGSVGElement> | undefined;
  #side: Side = 'After';
  #scale = 1;

  constructor() {
    for (const side of SIDES) byId(`show-${side.toLowerCase()}`).onclick = () => this.#turnTo(side);
    byId('zoom-in').onclick = () => this.#zoom(this.#scale * ZOOM_STEP);
    byId('zoom-out').onclick = () => this.#zoom(this.#scale / ZOOM_STEP);
    byId('zoom-all').onclick = () => this.showAll();
    this.#frame.onkeydown = (event) => {
      const id = { '+': 'zoom-in', '=': 'zoom-in', '-': 'zoom-out', '0': 'zoom-all' }[event.key];
      if (id && !event.ctrlKey && !event.metaKey) byId(id).click();
    };
    this.#frame.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#zoom(this.#scale / WHEEL_STEP ** event.deltaY, event);
    };
    this.#frame.onpointermove = (event) => {
      if (event.buttons === 1 && event.pointerType === 'mouse' && event.target !== this.#frame)
        this.#frame.scrollBy(-event.movementX, -event.movementY);
    };
  }

  /** Takes the result of `Diagram.diffSvg`, which has no scripts, styles or links. */
  show(svg: string): void {
    const whole = new DOMParser().parseFromString(svg, 'image/svg+xml').querySelector('svg') as SVGSVGElement;
    this.#sides = { Before: sideOf(whole, 'Before'), After: sideOf(whole, 'After') };
    this.#turnTo('After');
    this.showAll();
    showLegend(whole);
  }

  clear(): void {
    this.#sides = undefined;
    this.#frame.replaceChildren();
  }

  showAll(): void {
    this.#zoom(this.#scaleForAll());
  }

  /** Puts an element in the middle, large enough to read. Returns false if that side does not draw it. */
  goTo(side: Side, id: string): boolean {
    const drawn = this.#sides?.[side].querySelector(`[data-element-id="${CSS.escape(id)}"]`);
    if (!drawn) return false;
    this.#turnTo(side);
    if (this.#scale < READABLE) this.#zoom(1);
    const [box, frame] = [drawn.getBoundingClientRect(), this.#frame.getBoundingClientRect()];
    // Of a pool or a lane that is larger than the frame, the start has the name.
    const left = box.left + Math.min(box.width, frame.width * 0.9) / 2;
    this.#frame.scrollBy(left - middleOf(frame).clientX, middleOf(box).clientY - middleOf(frame).clientY);
    return true;
  }

  /** The scale and the place stay, so that turning back and forth shows what differs. */
  #turnTo(side: Side): void {
    if (!this.#sides) return;
    const { scrollLeft, scrollTop } = this.#frame;
    this.#side = side;
    this.#frame.replaceChildren(this.#sides[side]);
    this.#zoom(this.#scale);
    this.#frame.scrollTo(scrollLeft, scrollTop);
    for (const each of SIDES) byId(`show-${each.toLowerCase()}`).ariaPressed = String(each === side);
  }

  #scaleForAll(): number {
    const { width = 1, height = 1 } = this.#sides?.[this.#side].viewBox.baseVal ?? {};
    return Math.min(1, (this.#frame.offsetWidth - 2) / width, (this.#frame.offsetHeight - 2) / height);
  }

  /** Scales the picture around a point of the window. */
  #zoom(scale: number, { clientX, clientY } = middleOf(this.#frame.getBoundingClientRect())): void {
    const svg = this.#sides?.[this.#side];
    if (!svg) return;
    const earlier = svg.getBoundingClientRect();
    const [across, down] = [(clientX - earlier.left) / earlier.width, (clientY - earlier.top) / earlier.height];
    this.#scale = Math.max(SMALLEST, Math.min(LARGEST, scale));
    svg.style.width = `${svg.viewBox.baseVal.width * this.#scale}px`;
    svg.style.height = `${svg.viewBox.baseVal.height * this.#scale}px`;
    const now = svg.getBoundingClientRect();
    this.#frame.scrollBy(now.left + across * now.width - clientX, now.top + down * now.height - clientY);
  }
}

function middleOf(box: DOMRect): { clientX: number; clientY: number } {
  return { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
}

/** Returns a picture of only one side. In `whole`, each diagram is an `svg` that follows its caption. */
function sideOf(whole: SVGSVGElement, side: Side): SVGSVGElement {
  const picture = whole.cloneNode(false) as SVGSVGElement;
  const parts = [...whole.querySelectorAll<SVGSVGElement>('text + svg')].filter((part) =>
    part.previousElementSibling?.textContent?.startsWith(side),
  );
  const sizeOf = (part: Element | undefined, name: string): number => Number(part?.getAttribute(name) ?? 0);
  const top = sizeOf(parts[0], 'y') - CAPTION_HEIGHT;
  const bottom = sizeOf(parts.at(-1), 'y') + sizeOf(parts.at(-1), 'height');
  const width = Math.max(NARROWEST, ...parts.map((part) => sizeOf(part, 'width')));
  picture.setAttribute('viewBox', `0 ${top} ${width} ${bottom - top}`);
  picture.append(...parts.flatMap((part) => [part.previousElementSibling as Element, part]));
  picture.setAttribute('role', 'img');
  picture.setAttribute('aria-label', `The diagram ${side.toLowerCase()} the proposed change`);
  return picture;
}

/** Moves the legend out of the picture, so that it stays in sight. */
function showLegend(whole: SVGSVGElement): void {
  const legend = whole.querySelector<SVGGElement>('.bpmn-legend');
  const holder = whole.cloneNode(false) as SVGSVGElement;
  byId('legend').replaceChildren(...(legend ? [holder] : []));
  if (!legend) return;
  holder.append(legend);
  const { x, y, width, height } = legend.getBBox();
  holder.setAttribute('viewBox', `${x - GLOW} ${y - GLOW} ${width + 2 * GLOW} ${height + 2 * GLOW}`);
  holder.setAttribute('width', String(width + 2 * GLOW));
  holder.setAttribute('height', String(height + 2 * GLOW));
}
