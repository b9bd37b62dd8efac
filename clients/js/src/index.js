// What the package offers. Its other modules are internal.

export { Client } from "./client.js";
export { EonlogError } from "./errors.js";
export { randomAnswer } from "./random.js";
export * from "./shapes.js";
export { newSigningKey, SeatWatch } from "./signing.js";
