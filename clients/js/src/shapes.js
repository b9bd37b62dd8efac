// The types of what the API takes and gives. All come from the OpenAPI file.

/** @typedef {import("../openapi.js").components["schemas"]} Schemas */

/** @typedef {Schemas["Match"]} Match `game` narrows `view`. */
/** @typedef {Schemas["MatchSummary"]} MatchSummary */
/** @typedef {Schemas["Prompt"]} Prompt */
/** @typedef {Schemas["PromptAction"]} Action */
/** @typedef {Schemas["PromptField"]} Field `kind` narrows it. */
/** @typedef {Schemas["Event"]} MatchEvent */
/** @typedef {Schemas["MatchNews"]} Frame */
/** @typedef {Schemas["Receipt"]} Receipt */
/** @typedef {Schemas["Tournament"]} Tournament */
/** @typedef {Pick<Schemas["PromptAnswer"], "action" | "args">} Answer */
/** @typedef {Schemas["Problem"]["code"] | "bad_receipt" | "bad_setting" | "not_eonlog"} ErrorCode */

/** @typedef {{id: string} | string} Named Something that has an id, or that id. */
/** @typedef {number | "public" | "all"} Eyes Whose view to give, if not the caller's own. */
/**
 * @typedef {Answer | string | null | undefined} Choice A string is an action with no fields, and nothing is the
 * default.
 */

/**
 * @template [View=any]
 * @typedef {(view: View, prompt: Prompt, match: Match) => Choice | Promise<Choice>} Bot
 */

export {};
