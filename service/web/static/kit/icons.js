import { h } from "./dom.js";

const PATHS = {
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  first: "M17 5l-7 7 7 7M6 5v14",
  last: "M7 5l7 7-7 7M18 5v14",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  check: "M4.5 12.5l5 5 10-11",
  cross: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  hourglass: "M6 3h12M6 21h12M7 3c0 6 5 6 5 9s-5 3-5 9M17 3c0 6-5 6-5 9s5 3 5 9",
  eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  link: "M10 14l4-4M11 7l2-2a4.2 4.2 0 0 1 6 6l-2 2M13 17l-2 2a4.2 4.2 0 0 1-6-6l2-2",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  flag: "M6 21V4M6 5h12l-3 4 3 4H6",
  book: "M12 6c-2-2-6-2-9-1v13c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1zM12 6v13",
  crown: "M4 18h16M4 15L3 6l5 4 4-6 4 6 5-4-1 9z",
  shield: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z",
  proof: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  bot: "M5 9h14v10H5zM12 9V5M11 4h2M9 13v1M15 13v1M2 13v3M22 13v3",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c1-7 15-7 16 0",
  cards: "M9 4h11v14H9zM5 7v14h11",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  fork: "M7 21V3M7 16c0-6 11-3 11-11M15 7l3-3 3 3",
  again: "M4 12a8 8 0 1 0 3-6.2M4 4v4.5h4.5",
  bell: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
  star: "M12 3l2.7 6 6.3.6-4.8 4.3 1.5 6.4-5.7-3.4-5.7 3.4 1.5-6.4L3 9.6 9.3 9z",
  list: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  warning: "M12 4l10 17H2zM12 10v5M12 18v.1",
};

/** A line drawing on a 24 by 24 grid, as high as the text beside it. Screen readers skip it. */
export const glyph = (path, ...props) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, ...props, h("path", { d: path }));

export const icon = (name, ...props) => glyph(PATHS[name], ...props);
