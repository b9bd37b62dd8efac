// Plays a match from its stream, with no cast but that of parsed JSON. `tsc --strict` must accept it.

import createClient from "openapi-fetch";
import type { components, paths } from "./eonlog.js";

type Schemas = components["schemas"];

function must<Data>({ data, error }: { data?: Data; error?: Schemas["Problem"] }): Data {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

function least(field: Schemas["PromptField"]) {
  switch (field.kind) {
    case "one":
      return field.options[0];
    case "many":
      return field.options.slice(0, field.min);
    case "integer":
      return field.min + 0;
    case "counts": {
      const units = Object.entries(field.limits).flatMap(([name, limit]) => Array<string>(limit).fill(name));
      const counts: Record<string, number> = {};
      for (const name of units.slice(0, field.min)) counts[name] = (counts[name] ?? 0) + 1;
      return counts;
    }
  }
}

async function* framesOf(bytes: ReadableStream<BufferSource>): AsyncGenerator<Schemas["MatchFrame"]> {
  let unread = "";
  for await (const text of bytes.pipeThrough(new TextDecoderStream())) {
    const frames = (unread + text).split("\n\n");
    unread = frames.pop()!;
    for (const frame of frames) {
      const [, event, data] = /^event: (.*)\ndata: (.*)$/m.exec(frame) ?? [];
      if (event) yield { event, data: JSON.parse(data) } as Schemas["MatchFrame"];
    }
  }
}

export async function play(baseUrl: string) {
  const { token } = must(await createClient<paths>({ baseUrl }).POST("/v1/players", { body: { name: "Ada" } }));
  const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });
  let match = must(await api.POST("/v1/matches", { body: { game: "age-of-eon", seats: ["open", "bot:standard"] } }));
  const params = { path: { match_id: match.id } };
  must(await api.POST("/v1/matches/{match_id}/join", { params, body: { entropy: "fresh" } }));

  const answered = new Set<string>();
  for await (const frame of framesOf(must(await api.GET("/v1/matches/{match_id}/stream", { params, parseAs: "stream" }))!)) {
    if (frame.event === "end") break;
    match = frame.data.match ?? match;
    if (!match.prompt || answered.has(match.prompt.id)) continue;
    answered.add(match.prompt.id);
    const [action] = match.prompt.actions;
    const args = Object.fromEntries(action.fields.map((field) => [field.name, least(field)]));
    const body = { prompt: match.prompt.id, ...(match.prompt.default ?? { action: action.id, args }) };
    const { error } = await api.POST("/v1/matches/{match_id}/actions", { params, body });
    if (error && error.code !== "stale_prompt") throw new Error(error.detail);
  }

  // @ts-expect-error Until `game` is tested, it may be any game's view.
  const unnarrowed: Schemas["AgeOfEonView"] | null = match.view;
  if (match.game !== "age-of-eon") throw new Error(match.game);
  const view: Schemas["AgeOfEonView"] | null = match.view;
  const log = must(await api.GET("/v1/matches/{match_id}/export", { params, parseAs: "text" }));
  return { id: match.id, reason: match.outcome?.reason, answers: answered.size, view, log };
}
