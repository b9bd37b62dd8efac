import { h, render } from "../kit/dom.js";
import { followMatch, insist, request } from "../shell/api.js";
import { notify, page } from "../shell/frame.js";
import { panel } from "../table/panel.js";
import { seatStrip, storyLog } from "../table/surround.js";
import { Table } from "../table/table.js";

export async function open(id) {
  const path = `/v1/matches/${id}`;
  const events = [];
  let match = await request("GET", path);
  const table = await Table.open(match, draw);
  const { choice } = table;

  function draw() {
    const state = { "data-status": match.status, "data-seq": match.seq, "data-sending": choice.locked, "data-prompt": !choice.locked && choice.prompt?.id };
    const dock = h("section.dock", { "aria-label": "Your move" }, h("h2.dock-head", choice.prompt?.text ?? "Waiting"), choice.prompt && panel(table, send));
    const felt = h("div.felt", seatStrip(table, { clocks: true }), match.view && table.drawBoard());
    render(page, h("div.match", state, h("div.match-head", h("h1", match.game)), felt, h("div.side", dock, storyLog(table, events, match.seq))));
  }

  function show(next) {
    if (next && next.seq >= match.seq) match = next;
    table.show(match, events.slice(-1), { canAct: true });
    draw();
  }

  async function send() {
    if (choice.locked || !choice.complete) return;
    choice.locked = true;
    draw();
    const next = await insist("POST", `${path}/actions`, { body: choice.answer }).catch((problem) => notify(problem.message, "bad"));
    choice.locked = false;
    choice.clear();
    show(next);
  }

  show();
  const received = (frames) => {
    events.push(...frames.map((frame) => frame.event));
    show(frames.at(-1).match);
  };
  await followMatch(id, {}, { received, connected() {} });
}
