import { bytesOf, memberSpans } from '@hookwright/common';

/** An event's payloads as bytes: the base shape, and the `versions` object that holds the others. */
export interface Payloads {
  data: Buffer;
  versions?: Buffer | null;
}

/** The same two, parsed. */
export interface ParsedPayloads {
  data: unknown;
  versions?: Record<string, unknown>;
}

/** Each of an event's deliveries asks, and finding the shapes means reading them all. */
const shapesByVersions = new WeakMap<Buffer, Map<number, Buffer>>();

function shapesOf(versions: Buffer): Map<number, Buffer> {
  let shapes = shapesByVersions.get(versions);
  if (!shapes) {
    const spans = [...memberSpans(versions, 0)];
    shapes = new Map(spans.map(([name, span]) => [Number(name.slice(1)), bytesOf(versions, span)]));
    shapesByVersions.set(versions, shapes);
  }
  return shapes;
}

/** The numbers of an event's shapes beside the base one. */
export const versionsOf = ({ versions }: Payloads): number[] | undefined =>
  versions ? [...shapesOf(versions).keys()] : undefined;

export const bytesOfShape = ({ data, versions }: Payloads, version?: number | null): Buffer =>
  version ? shapesOf(versions!).get(version)! : data;

export const dataOfShape = ({ parsed }: { parsed: ParsedPayloads }, version?: number): unknown =>
  version ? parsed.versions![`v${version}`] : parsed.data;

export const typeOfVersion = (type: string, version?: number | null): string => (version ? `${type}.v${version}` : type);
