import { unescape } from 'node:querystring';

/** Says what is wrong with a schema, in words that follow "schema". */
export class BadSchema extends Error {}

type Node = Record<string, unknown>;

const isNode = (value: unknown): value is Node => typeof value === 'object' && value !== null;

/** What these hold is data, so an `$id` in it names nothing. */
const DATA = ['const', 'enum', 'default', 'example', 'examples'];

const indexes = new WeakMap<Node, Map<string, Node>>();

/** The places that a document names: by `$id`, as TypeBox does, or by `$anchor`. */
function namedPlaces(document: Node): Map<string, Node> {
  const places = new Map<string, Node>();
  // The set grows while it is walked.
  const nodes = new Set([document]);
  for (const node of nodes) {
    const { $id, $anchor } = node;
    const names = [typeof $id === 'string' && $id.replace(/#$/, ''), typeof $anchor === 'string' && `#${$anchor}`];
    for (const name of names) if (name && !places.has(name)) places.set(name, node);
    for (const [key, member] of Object.entries(node)) if (isNode(member) && !DATA.includes(key)) nodes.add(member);
  }
  return places;
}

function placeNamed(document: unknown, name: string): Node | undefined {
  if (!isNode(document)) return undefined;
  if (!indexes.has(document)) indexes.set(document, namedPlaces(document));
  return indexes.get(document)!.get(name);
}

/** The names in a JSON Pointer. */
export const partsOfPointer = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));

/** What a `$ref` points at. Nothing is ever fetched. */
export function resolveReference(document: unknown, ref: unknown): unknown {
  const [name = '', pointer = ''] = String(ref).split(/#(?=\/|$)/);
  const base = name ? placeNamed(document, name) : document;
  if (typeof ref !== 'string' || base === undefined) {
    throw new BadSchema(
      `refers to ${JSON.stringify(ref)}, but only references within the document, such as #/$defs/name, are followed`,
    );
  }
  return partsOfPointer(pointer).reduce((node: unknown, part) => {
    const member = unescape(part);
    if (!isNode(node) || !Object.hasOwn(node, member)) throw new BadSchema(`refers to ${ref}, which does not exist`);
    return node[member];
  }, base);
}
