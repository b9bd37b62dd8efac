// What the four kinds of field allow. This is all that the browser knows of any game's rules.

export const optionsOf = (field) => field.options ?? Object.keys(field.limits ?? {});
export const totalOf = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export function priceOf(field, counts) {
  return Object.entries(counts).reduce((sum, [name, count]) => sum + count * (field.costs?.[name] ?? 0), 0);
}

export function hasRoom(field, counts, option) {
  const more = { ...counts, [option]: countOf(counts, option) + 1 };
  return (
    more[option] <= field.limits[option] && totalOf(more) <= field.max && priceOf(field, more) <= (field.budget ?? 0)
  );
}

export function countOf(value, option) {
  if (Array.isArray(value)) return Number(value.includes(option));
  if (value && typeof value === "object") return Object.hasOwn(value, option) ? value[option] : 0;
  return Number(value === option);
}

/** As much of the value as the field allows. */
export function trimmed(field, value) {
  if (field.kind === "one") return field.options.includes(value) ? value : null;
  if (field.kind === "integer") return Number.isInteger(value) ? Math.min(field.max, Math.max(field.min, value)) : null;
  if (field.kind === "many") {
    return Array.isArray(value) ? value.filter((each) => field.options.includes(each)).slice(0, field.max) : [];
  }
  const counts = {};
  for (const option of optionsOf(field)) {
    while (countOf(counts, option) < countOf(value, option) && hasRoom(field, counts, option)) {
      counts[option] = countOf(counts, option) + 1;
    }
  }
  return counts;
}

/** The value, or the only one that the field allows. */
export function settled(field, value) {
  if (field.kind === "one" && field.options.length === 1) return field.options[0];
  if (field.kind === "integer") return value ?? field.min;
  if (field.kind === "many" && !field.ordered && field.min === field.options.length) return [...field.options];
  return value;
}

export function isFilled(field, value) {
  if (field.kind === "many") return value.length >= field.min;
  return field.kind === "counts" ? totalOf(value) >= field.min : value !== null;
}

/** Whether nothing more could be picked. A number with a range might always be meant otherwise. */
export function isFull(field, value) {
  if (field.kind === "integer") return field.min === field.max;
  if (field.kind === "many") return value.length >= Math.min(field.max, field.options.length);
  return field.kind === "counts" ? !optionsOf(field).some((option) => hasRoom(field, value, option)) : value !== null;
}

/** One field that allows whatever any of these does. They share a name, and belong to different actions. */
export function widest(fields) {
  const alike = fields.filter((field) => field.kind === fields[0].kind);
  const merged = { ...alike[0], min: 0, max: Math.max(...alike.map((field) => field.max ?? 1)) };
  if (merged.options) merged.options = [...new Set(alike.flatMap(optionsOf))];
  if (merged.limits) merged.limits = Object.assign({}, ...alike.map((field) => field.limits));
  return merged;
}
