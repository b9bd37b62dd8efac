// Puts a game's keywords and hints to work under Node. The input names the game, and has terms and positions.

import { json } from "node:stream/consumers";

import { Glossary } from "../../service/web/static/kit/keywords.js";
import { Choice } from "../../service/web/static/table/choice.js";
import { fits } from "../../service/web/static/table/coach.js";

const { game, catalogue, terms, positions } = await json(process.stdin);
const load = (file) => import(`../../service/web/static/boards/${game}/${file}.js`);
const [{ keywords }, { hints }] = await Promise.all([load("keywords"), load("hints")]);
const glossary = new Glossary(keywords);

function hintsAt({ prompt, ...position }) {
  const table = { ...position, choice: new Choice(), card: (id) => catalogue.find((each) => each.id === id) };
  table.choice.follow(prompt);
  const told = ({ title, on = [], text }) => ({ title, on: [on].flat(), text: text.call?.(null, table) ?? text });
  return hints.filter((hint) => fits(hint, table)).map(told);
}

const report = {
  unexplained: terms.filter((term) => !glossary.find(term)),
  titles: hints.map(({ title }) => title),
  hints: positions.map(hintsAt),
};
process.stdout.write(JSON.stringify(report));
