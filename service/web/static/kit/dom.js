// Describes pages with `h`, and patches them into place with `render`. Strings only ever become text or attributes.

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";
const LIVE_PROPERTIES = ["value", "checked"];
const drawn = new WeakMap();
let watcher = null;

class Shape {
  constructor(selector, props, children) {
    this.selector = selector;
    this.props = props;
    this.children = children;
  }
}

const isProps = (value) => Boolean(value) && Object.getPrototypeOf(value) === Object.prototype;
const isShown = (value) => value !== null && value !== undefined && typeof value !== "boolean";
const flatten = (children) => children.flat(Infinity).filter(isShown);

function classNames(value) {
  if (Array.isArray(value)) return value.flatMap(classNames);
  if (isProps(value)) return Object.keys(value).filter((name) => value[name]);
  return value ? [value] : [];
}

/** `h("button.card", props..., children...)`. Several objects of props are merged, and so are their classes. */
export function h(selector, ...rest) {
  const props = {};
  const classes = selector.split(".").slice(1);
  for (const each of rest.filter(isProps)) {
    classes.push(...classNames(each.class));
    Object.assign(props, each);
  }
  props.class = classes.join(" ") || null;
  return new Shape(selector, props, flatten(rest.filter((each) => !isProps(each))));
}

/** Elements that stay are kept, and with them their focus, their scrolling and what was typed into them. */
export function render(container, ...children) {
  const focused = document.activeElement;
  const afterwards = watcher?.();
  patchChildren(container, flatten(children));
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  afterwards?.();
}

/** `before` is called ahead of each render, and what it returns is called after it. */
export function watchRenders(before) {
  watcher = before;
}

function identityOf(child) {
  return child instanceof Shape ? `${child.selector}#${child.props.key ?? ""}` : "text";
}

function patchChildren(parent, children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    const identity = node.nodeType === Node.TEXT_NODE ? "text" : drawn.has(node) && identityOf(drawn.get(node));
    spare.set(identity, [...(spare.get(identity) ?? []), node]);
  }
  const nodes = children.map((child) => spare.get(identityOf(child))?.shift() ?? create(parent, child));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    patch(node, children[index]);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  });
}

function create(parent, child) {
  if (!(child instanceof Shape)) return document.createTextNode("");
  const tag = child.selector.split(".")[0] || "div";
  const inDrawing = tag === "svg" || (parent.namespaceURI === SVG && parent.localName !== "foreignObject");
  return document.createElementNS(inDrawing ? SVG : HTML, tag);
}

function patch(node, child) {
  if (!(child instanceof Shape)) {
    if (node.data !== String(child)) node.data = child;
    return;
  }
  const before = drawn.get(node);
  if (before === child) return;
  const old = before?.props ?? {};
  drawn.set(node, child);
  const changed = Object.keys({ ...old, ...child.props }).filter((name) => old[name] !== child.props[name]);
  for (const name of changed) setProp(node, name, child.props[name], old[name]);
  patchChildren(node, child.children);
  // Last, since a select needs its options first, and a slider its range.
  for (const name of LIVE_PROPERTIES) {
    if (changed.includes(name)) node[name] = child.props[name] ?? "";
  }
}

function setProp(node, name, value, old) {
  if (name === "key" || LIVE_PROPERTIES.includes(name)) return;
  if (name === "onclick") node.toggleAttribute("data-clickable", typeof value === "function");
  // A piece that stops being a control would drop the focus to the page.
  if (name === "tabindex" && node === document.activeElement) value ??= -1;
  if (name.startsWith("on")) node[name] = typeof value === "function" ? value : null;
  else if (name === "style") setStyle(node, value ?? {}, old ?? {});
  else if (typeof value === "boolean" && name.startsWith("aria-")) node.setAttribute(name, String(value));
  else if (value === null || value === undefined || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

// Property by property: the Content-Security-Policy forbids a style attribute.
function setStyle(node, style, old) {
  for (const name of Object.keys({ ...old, ...style })) {
    if (style[name] !== old[name]) node.style.setProperty(name, style[name] ?? "");
  }
}
