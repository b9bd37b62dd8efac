// This player's signing key, and the commands that it signs. The key never leaves the browser.

import { giveCommand } from "../eonlog/commands.js";
import { obstacle } from "../eonlog/crypto.js";
import { newSigningKey, Signer } from "../eonlog/signing.js";
import { connection, refuse, sending } from "./api.js";
import { player } from "./identity.js";
import { receipts } from "./receipts.js";
import { kept } from "./storage.js";

export const isSigningKey = (text) => /^[A-Za-z0-9+/]{43}=$/.test(text);

/** The private key, in base64. It is made when it is first needed. */
export function signingKey() {
  const me = player();
  if (me && !me.signingKey) kept.set("player", { ...me, signingKey: newSigningKey() });
  return player()?.signingKey;
}

/** Null without a player, and where the browser has no WebCrypto (on plain HTTP) or no Ed25519. */
export async function ownKey() {
  const secret = signingKey();
  return secret && !(await obstacle()) ? Signer.of(secret) : null;
}

/** This player, as the package's commands take them. `options` are those of `sending`. */
export async function sender(options) {
  const signer = await ownKey();
  return { connection, receipts, revealed: kept, access: sending(options), signer, player: player()?.id };
}

/** Gives a command of this player's, and keeps its receipt. `command` is as `giveCommand` takes it. */
export async function sendCommand(match, name, { invite, delayed, ...command } = {}) {
  return giveCommand(await sender({ invite, delayed }), match, name, command).catch(refuse);
}
