import { hash } from 'node:crypto';

/** A number in [0, 1) that depends on its arguments alone, so a seed gives the same choices whatever the timing. */
export const chance = (...about: (string | number)[]) =>
  hash('sha256', about.join(' '), 'buffer').readUInt32BE() / 2 ** 32;

export const shuffled = <T>(items: T[], ...about: (string | number)[]) =>
  items
    .map((item, index) => ({ item, rank: chance(...about, index) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
