// Entering a strict tournament, and which link of their chain a player may reveal at its tables.

/** @import { Sender } from "./commands.js" */
/** @import { Match, Tournament } from "./shapes.js" */
import { EonlogError } from "./errors.js";
import { LINKS } from "./signing.js";

/**
 * For each chain, the last link that was sent and the hash of the event that created its match. Nothing is lost with
 * it but this guard, against a service that learns a link and then makes the match again. A `Map` serves.
 * @typedef {object} Revealed
 * @property {(name: string) => [number, string] | null | undefined} get
 * @property {(name: string, last: [number, string]) => unknown} set
 */

/** @param {Pick<Sender, "signer">} sender */
function requireSigner({ signer }) {
  if (signer) return signer;
  throw new EonlogError("bad_setting", "A strict tournament needs a signing key. In a browser, that takes HTTPS.");
}

/**
 * The body of a request to enter.
 * @param {Pick<Sender, "signer" | "player">} sender @param {Pick<Tournament, "id" | "strict">} tournament
 */
export async function entering(sender, { id, strict }) {
  return strict ? { entry: await requireSigner(sender).entry(id, sender.player) } : {};
}

/**
 * The body of a join. A link gives away all before it, so the service is not believed about which is due. The signature
 * names the first event, which fixes the seed and the seats, and is never given again for another.
 * @param {Sender} sender @param {Match} match
 */
export async function strictJoining(sender, { id, tournament: cup = "" }) {
  const [{ connection, access, player, revealed }, signer] = [sender, requireSigner(sender)];
  const refusal = (/** @type {string} */ cause) => new EonlogError("bad_receipt", `${id} ${cause}`);
  /** @type {Match} */
  const created = await connection.json("GET", `/v1/matches/${id}`, { ...access, query: { at: 1 } });
  /** @type {Tournament} */
  const { rounds } = await connection.json("GET", `/v1/tournaments/${cup}`, access);
  const deals = rounds.flatMap(({ tables }) => tables.flatMap((table) => [...(table.replaced ?? []), table]));
  const due = deals.filter(({ players }) => players.includes(player)).length;
  const table = rounds.at(-1)?.tables.find(({ players, winners }) => players.includes(player) && !winners);
  if (table?.match !== id || due > LINKS) {
    throw refusal("is not the table that waits for you in its tournament. Nothing is revealed.");
  }
  const [chain, asked] = [await signer.link(cup, player, 0), created.strict?.[table.players.indexOf(player)]];
  if (asked?.public_key !== signer.publicKey || asked.chain !== chain) {
    const cause = "This table is strict, and your seat has another signing key. Use the one that you entered with.";
    throw new EonlogError("bad_setting", cause);
  }
  if (asked.link !== due) throw refusal("asks for a link that is not due. Nothing is revealed.");
  const [last, sentTo] = revealed.get(`revealed.${chain}`) ?? [0, ""];
  if (due < last || (due === last && created.hash !== sentTo)) {
    throw refusal("asks for a link that the service has seen. Its deal could be picked.");
  }
  revealed.set(`revealed.${chain}`, [due, created.hash]);
  const fields = { entropy: await signer.link(cup, player, due), public_key: signer.publicKey, signed_only: true };
  return { ...fields, signed: await signer.sign(created, player, "join", fields) };
}
