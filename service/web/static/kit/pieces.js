// Pieces that every board may use. Their looks are in styles/pieces.css.

import { h } from "./dom.js";

/** A shape for each seat, on a 24 by 24 grid, so that colour is never the only sign. */
const SEAT_SHAPES = [
  "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z",
  "M12 1.5L22.5 12 12 22.5 1.5 12z",
  "M12 2.5L22.5 21h-21z",
  "M4 4h16v16H4z",
  "M12 1l3.2 7.2 7.8.8-5.8 5.3 1.6 7.7-6.8-4-6.8 4 1.6-7.7L1 9l7.8-.8z",
  "M7 3h10l5 9-5 9H7l-5-9z",
  "M8.5 2h7v6.5H22v7h-6.5V22h-7v-6.5H2v-7h6.5z",
  "M12 22L1.5 3.5h21z",
];

export const seatShape = (seat) => SEAT_SHAPES[seat % SEAT_SHAPES.length];
export const seatColour = (seat) => `var(--seat-${seat % SEAT_SHAPES.length})`;

export function seatMark(seat) {
  const props = { viewBox: "0 0 24 24", "aria-hidden": true, style: { color: seatColour(seat) } };
  return h("svg.seat-mark", props, h("path", { d: seatShape(seat) }));
}

/** One of `table.seats`: its mark and its name, which is shortened where there is no room. */
export function seatTag({ seat, name, you }) {
  return h("span.seat-tag", seatMark(seat), h("bdi", { title: name }, name), you && h("span.you", "you"));
}

export const stat = (label, value, ...props) => h("span.stat", ...props, h("b", value), h("span", label));

export function meter(label, value, most) {
  const props = { role: "img", "aria-label": `${label}: ${value} of ${most}` };
  return h(
    "span.meter",
    props,
    h("span", { style: { width: `${most ? Math.min(100, (100 * value) / most) : 100}%` } }),
  );
}

/** A titled area of the table. */
export const zone = (title, ...rest) => h("section.zone", h("h2.zone-title", title), ...rest);

/** Words for screen readers alone. */
export const spoken = (text) => h("span.spoken", text);
