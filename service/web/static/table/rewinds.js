// An operator's rewinds, which stay in sight for good.

import { h } from "../kit/dom.js";
import { icon } from "../kit/icons.js";

export const goesBack = ({ type }) => type === "move_taken_back" || type === "match_rewound";

export function rewindNotes({ id, rewinds }) {
  const note = ({ to, reason }) =>
    h(
      "p.rewound",
      icon("again"),
      h(
        "span",
        "An operator put the table back to ",
        h("a", { href: `/matches/${id}/replay?at=${to}` }, "an earlier position"),
        ": ",
        h("q", { dir: "auto" }, reason),
      ),
    );
  return rewinds && h("section.zone.rewinds", rewinds.map(note), h("p.hint", "A match that was rewound is unrated."));
}
