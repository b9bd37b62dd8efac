// Turns a pack's positions and borders into land, coasts and roads. The map is 100 wide, and `height` high.

import { range } from "../../kit/words.js";

/** The room that a territory's name and cubes need. board.css keeps them inside it. */
const LABEL = { width: 21.5, height: 17.5 };
const MARGIN = { x: 12, y: 11 };
const STRAIT = 1.5;
const SHORE = 3.4;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const between = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const pairsOf = (items) => items.flatMap((a, index) => items.slice(index + 1).map((b) => [a, b]));
const pathOf = (points) => `M${points.map(({ x, y }) => `${x.toFixed(2)} ${y.toFixed(2)}`).join("L")}`;
/** Under 1 where the point is inside the site's label. */
const labelsAway = (point, site) => Math.max(Math.abs(point.x - site.x) / LABEL.width, Math.abs(point.y - site.y) / LABEL.height) * 2;

export function survey(territories) {
  // A crowded map grows downward until every label has room.
  let height = Math.max(100, territories.length * 6);
  const sites = spread(territories, height);
  while (!separate(sites, height) && height < 600) {
    height *= 1.1;
    for (const site of sites) site.y *= 1.1;
  }
  const gaps = sites.map((site) => Math.min(...sites.filter((each) => each !== site).map((each) => distance(site, each))));
  const reach = 0.76 * gaps.sort((a, b) => a - b)[Math.floor(gaps.length / 2)];
  const lands = sites.map((site) => {
    const cell = cellOf(site, sites, reach, height);
    return { ...site, outline: `${pathOf(roughened(cell))}z`, scenery: sceneryOf(site, cell) };
  });
  const roads = pairsOf(sites).filter(([a, b]) => a.borders.includes(b.id));
  return { height, lands, roads: roads.map(([a, b]) => ({ ends: [a.id, b.id], path: pathOf(roadBetween(a, b, sites, height)) })) };
}

function spread(territories, height) {
  const scale = (axis, size) => {
    const values = territories.map((each) => each[axis]);
    const [least, span] = [Math.min(...values), Math.max(...values) - Math.min(...values)];
    return (value) => MARGIN[axis] + (span ? (value - least) / span : 0.5) * (size - 2 * MARGIN[axis]);
  };
  const [across, down] = [scale("x", 100), scale("y", height)];
  return territories.map(({ id, borders, x, y }) => ({ id, borders, x: across(x), y: down(y) }));
}

/** Pushes overlapping labels apart, and says whether that worked. */
function separate(sites, height) {
  const pairs = pairsOf(sites);
  for (let round = 0; round < 600; round++) {
    const crowded = pairs.filter(([a, b]) => labelsAway(a, b) < 2);
    if (!crowded.length) return true;
    for (const [index, [a, b]] of crowded.entries()) {
      // The wobble frees those that are pressed into one corner, or into a line along an edge.
      const angle = Math.atan2(b.y - a.y, b.x - a.x) + Math.sin(round * 2.4 + index) / 2;
      for (const [site, push] of [[a, -0.4], [b, 0.4]]) {
        site.x = clamp(site.x + push * Math.cos(angle), MARGIN.x, 100 - MARGIN.x);
        site.y = clamp(site.y + push * Math.sin(angle), MARGIN.y, height - MARGIN.y);
      }
    }
  }
  return false;
}

/** The ground nearest to this site. Water parts it from any territory that it does not border. */
function cellOf(site, sites, reach, height) {
  let cell = range(20).map((index) => {
    const angle = (index * Math.PI) / 10;
    return { x: clamp(site.x + reach * Math.cos(angle), SHORE, 100 - SHORE), y: clamp(site.y + reach * Math.sin(angle), SHORE, height - SHORE) };
  });
  for (const other of sites.filter((each) => each !== site)) {
    const apart = distance(site, other) || 1;
    const limit = apart / 2 - (site.borders.includes(other.id) ? 0 : STRAIT);
    cell = cut(cell, ({ x, y }) => ((x - site.x) * (other.x - site.x) + (y - site.y) * (other.y - site.y)) / apart - limit);
  }
  return cell;
}

const edgesOf = (polygon) => polygon.map((point, index) => [point, polygon[(index + 1) % polygon.length]]);

/** The part of the polygon where `beyond` is not positive. */
function cut(polygon, beyond) {
  return edgesOf(polygon).flatMap(([a, b]) => {
    const [from, to] = [beyond(a), beyond(b)];
    return [...(from <= 0 ? [a] : []), ...(from <= 0 === to <= 0 ? [] : [between(a, b, from / (from - to))])];
  });
}

/** A point moves by its position alone, so that two neighbours' frontiers still meet. */
function roughened(polygon) {
  const wave = (u, v) => 1.15 * Math.sin(v * 0.27 + u * 0.11) + 0.55 * Math.sin(v * 0.71 - u * 0.43 + 2) + 0.26 * Math.sin(v * 1.9 + u * 1.3);
  return edgesOf(polygon)
    .flatMap(([a, b]) => {
      const steps = Math.ceil(distance(a, b) / 0.9);
      return range(steps).map((step) => between(a, b, step / steps));
    })
    .map(({ x, y }) => ({ x: x + wave(x, y), y: y + wave(y + 40, x) }));
}

/** Places for trees and towers, between the label and the frontier. */
function sceneryOf(site, cell) {
  const spots = [];
  for (const spot of edgesOf(cell).flatMap(([a, b]) => [a, between(a, b, 0.5)]).map((point) => between(site, point, 0.72))) {
    if (labelsAway(spot, site) > 0.86 && spots.every((each) => distance(each, spot) > 7)) spots.push(spot);
  }
  return spots;
}

/** From the edge of one label to the edge of the other, bent if a third is in the way. */
function roadBetween(a, b, sites, height) {
  const others = sites.filter((site) => site !== a && site !== b);
  const routes = [0.04, -0.15, 0.15, -0.3, 0.3, -0.5, 0.5].map((bend) => {
    const middle = between(a, b, 0.5);
    const pull = { x: clamp(middle.x + (b.y - a.y) * bend, 0, 100), y: clamp(middle.y - (b.x - a.x) * bend, 0, height) };
    const points = range(41).map((step) => between(between(a, pull, step / 40), between(pull, b, step / 40), step / 40));
    return { points, room: Math.min(1, ...points.flatMap((point) => others.map((site) => labelsAway(point, site)))) };
  });
  const { points } = routes.reduce((best, route) => (route.room > best.room ? route : best));
  const outside = (point, site) => Math.hypot((point.x - site.x) / LABEL.width, (point.y - site.y) / LABEL.height) > 0.39;
  return points.filter((point) => outside(point, a) && outside(point, b));
}
