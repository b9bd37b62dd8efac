// Uses the packed package against a real service. `tsc --strict` must accept it.

import {
  type Bot,
  Client,
  EonlogError,
  type ErrorCode,
  newSigningKey,
  randomAnswer,
  type Schemas,
  SeatWatch,
} from "eonlog";

function same(found: unknown, wanted: unknown) {
  const [a, b] = [JSON.stringify(found), JSON.stringify(wanted)];
  if (a !== b) throw new Error(`${a} is not ${b}`);
}

async function refused(code: ErrorCode, call: () => unknown) {
  const error: unknown = await (async () => call())().catch((error) => error);
  same(error instanceof EonlogError && error.code, code);
}

async function all<Item>(items: AsyncIterable<Item>) {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

async function newPlayer(url: string, name: string) {
  const client = new Client(url, { signingKey: newSigningKey() });
  return [client, (await client.signUp(name)).id] as const;
}

const bot: Bot = (_, prompt) => randomAnswer(prompt);
const game = "age-of-eon";

export const tours: Record<string, (url: string, backendToken: string) => Promise<void>> = {
  async account(url) {
    const [ada, id] = await newPlayer(url, "Ada");
    const phone = new Client(url, { token: `${await ada.addToken()}.${newSigningKey()}` });
    same([(await phone.me()).id, (await phone.publicKey())?.length], [id, 44]);
    await ada.endToken((await ada.tokens()).find((token) => !token.current)!);
    await refused("unauthenticated", () => phone.me());
    same((await phone.recover(await ada.recoveryCode())).id, id);
  },

  async sign_in(url, token) {
    const backend = new Client(url, { token });
    const first = await backend.signIn({ external_id: "42", name: "Ada" });
    same([(await backend.signIn({ external_id: "42" })).id, backend.token], [first.id, token]);
    const held = await new Client(url, { token: first.token }).exportMe();
    same([held.account.name, held.next], ["Ada", null]);

    const replies = [first, { matches: [1], next: "more" }, { matches: [2], next: null }];
    const asked: unknown[] = [];
    const scripted: typeof fetch = async (target, options) => {
      asked.push([new URL(String(target)).search, new Headers(options?.headers).get("Authorization")]);
      return Response.json(replies.shift());
    };
    const returning = new Client(url, { token: "ended", fetch: scripted });
    await returning.signIn({ id_token: "from the provider" });
    same(await returning.exportMe(), { matches: [1, 2], next: null });
    same(asked, [
      ["", null],
      ["", `Bearer ${first.token}`],
      ["?cursor=more", `Bearer ${first.token}`],
    ]);
  },

  async mistakes(url) {
    await refused("bad_setting", () => new Client("localhost:8000"));
    await refused("bad_setting", () => new Client(url, { signingKey: "short" }));
    await refused("bad_setting", () => new Client(url, { keys: ["short"] }));
    await refused("bad_setting", () => new Client(url, { token: "a\nb" }).me());
    await refused("not_found", () => new Client(url).match("../me"));
    const [ada] = await newPlayer(url, "Ada");
    // @ts-expect-error A match needs seats.
    await refused("invalid_request", () => ada.createMatch({ game }));
    let match = await ada.join(await ada.createMatch({ game, seats: ["open", "bot:random"] }));
    await refused("bad_setting", () => new Client(url, { token: ada.token }).join(match, { signedOnly: true }));
    while (!match.prompt) match = await ada.wait(match);
    await refused("illegal_action", () => ada.act(match, { action: match.prompt!.actions[0].id, args: { x: 0.5 } }));
    await refused("illegal_action", () => ada.act(match, "no such action"));
    await refused("bad_receipt", () => new Client(url, { token: ada.token, keys: [newSigningKey()] }).resign(match));
    const watch = new SeatWatch((await ada.publicKey())!, match.id, (await ada.me()).id);
    const foreign = [];
    for await (const event of ada.events(match)) if (await watch.isForeign(event)) foreign.push(event.type);
    same(foreign, ["player_resigned"]);
  },

  async every_game(url) {
    const [ada] = await newPlayer(url, "Ada");
    for (const { id, seats } of await ada.games()) {
      const rivals = Array<string>(Math.max(2, seats.min) - 1).fill("bot:random");
      const match = await ada.createMatch({ game: id, seats: ["open", ...rivals] });
      let moves = 0;
      const ended = await ada.play(await ada.join(match, { signedOnly: true }), async (...shown) => {
        if (++moves === 15) await ada.resign(match);
        return bot(...shown);
      });
      same([ended.status, ada.receipts.of(match.id).length > 2], ["finished", true]);
      if (ended.game === "epoch")
        same((ended.view!.seats satisfies Schemas["EpochSeatView"][]).length, rivals.length + 1);
    }
  },

  async together(url) {
    const [[ada, adaId], [bob, bobId]] = [await newPlayer(url, "Ada"), await newPlayer(url, "Bob")];
    const challenge = () => ada.createMatch({ game, seats: ["open", `player:${bobId}`], clock: null });
    same((await bob.decline(await challenge())).status, "finished");
    const match = await ada.createMatch({ game, seats: ["open", "open"], visibility: "private" });
    await bob.join(match.id, { invite: match.invite });
    await bob.leave(match);
    await ada.join(match);
    await bob.join(match.id);
    await ada.say(match, "Hello");
    same(
      (await all(bob.messages(match))).map(({ text }) => text),
      ["Hello"],
    );
    const talk = async (agenda: ReturnType<typeof bob.agenda>) =>
      (await agenda).filter(({ type }) => type === "message");
    const [unread] = await talk(bob.agenda());
    same([unread?.match, await talk(bob.markAsRead(unread!))], [match.id, []]);
    await ada.propose(match, "pause");
    same((await bob.reply(await bob.match(match), true)).status, "paused");
    same((await ada.resume(match)).status, "running");
    await ada.fill(await ada.join(await ada.createMatch({ game, seats: ["open", "open"] })), "random");
    await ada.join(await challenge());
    await bob.join((await bob.challenges().next()).value!);
    await Promise.all([ada.run(bot, { untilDone: true }), bob.run(bot, { untilDone: true })]);
    same((await bob.match(match)).outcome?.reason, "rules");
    same((await all(bob.matches({ player: bobId, status: "running" }))).length, 0);
    same((await ada.rematch(match)).status, "open");
    same((await ada.fork(match, { at: 8, seats: ["open", "bot:random"] })).parent?.match, match.id);
    same((await bob.followNotices().next()).done, false);
    same([await bob.mute(adaId), await bob.mute(adaId, false)], [[adaId], []]);
    await bob.run(bot, { signal: AbortSignal.timeout(100) });
  },

  async tournament(url) {
    const players = [(await newPlayer(url, "Ada"))[0], (await newPlayer(url, "Bob"))[0]];
    const [one, other] = await Promise.all(players.map((each) => each.seek({ game, seats: 2 })));
    same(one, other);
    const cup = await players[0].createTournament({ title: "Cup", game, system: "round_robin" });
    for (const each of players) await each.joinTournament(cup);
    await players[0].startTournament(cup);
    await Promise.all(
      players.map(async (each) => {
        for await (const table of each.myTables(cup)) await each.play(table, bot);
      }),
    );
    same((await players[1].tournament(cup)).status, "finished");
    const { rounds, standings } = await players[0].tournament(cup);
    const own = await players[0].ruleOnTable(cup, rounds[0].tables[0].match, [], "Why").catch((error) => error.code);
    same(own, "forbidden");
    const after = await players[0].removeFromTournament(cup, standings[0].player, "Why", { disqualify: true });
    same(after.standings[1].rank, null);
    same((await players[1].exportTournament(cup)).includes(cup.id), true);
  },
};
