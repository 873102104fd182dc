import { setImmediate as nextTurn } from 'node:timers/promises';
import { EventWriter } from './event-writer.js';

const planOf = (event_id: string): any => ({
  tenant_key: '1',
  event: { event_id, mayRepeat: true, data: Buffer.from('1') },
  deliveries: [],
});

/** A single event's commit is under way, and a batch repeats its id. */
async function racing() {
  const commits: { resolve: (rows: object[]) => void; reject: (error: unknown) => void }[] = [];
  const run = () => new Promise((resolve, reject) => commits.push({ resolve, reject }));
  const writer = new EventWriter({ run } as any);
  const writes = Promise.allSettled([writer.write([planOf('a')]), writer.write([planOf('b'), planOf('a')])]);
  await nextTurn();
  expect(commits).toHaveLength(1);
  return { commit: commits[0]!, writes };
}

describe('a repeat of an id that is being written', () => {
  it('joins no commit, and is held back when that write ends', async () => {
    const { commit, writes } = await racing();
    commit.resolve([{ first_key: '7', held_back: [] }]);
    expect(await writes).toMatchObject([{ value: ['7'] }, { status: 'fulfilled', value: undefined }]);
  });

  it('does not share a fault in the data of the earlier event', async () => {
    const { commit, writes } = await racing();
    commit.reject({ code: '22021' });
    expect(await writes).toMatchObject([{ status: 'rejected' }, { status: 'fulfilled', value: undefined }]);
  });

  it('fails with it if the database does', async () => {
    const { commit, writes } = await racing();
    commit.reject({ code: '57P01' });
    expect(await writes).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  });
});
