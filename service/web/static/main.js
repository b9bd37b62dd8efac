import { Problem } from "./shell/api.js";
import { deadEnd, drawMasthead } from "./shell/frame.js";

const PAGES = [
  [/^\/matches\/(\w+)$/, "match"],
];

async function openPage() {
  drawMasthead();
  const [pattern, name] = PAGES.find(([each]) => each.test(location.pathname)) ?? [];
  if (!name) return deadEnd("There is no such page", "The address may be mistyped.");
  const { open } = await import(`./pages/${name}.js`);
  return open(location.pathname.match(pattern)[1]);
}

openPage().catch((error) => {
  deadEnd("This page cannot be shown", error.message);
  if (!(error instanceof Problem)) throw error;
});
