import { isSuccess, type Reply } from '../call-receiver.js';
import { examineEffects } from './effects.js';
import { accepted, adviceOnValidEvent, describe, echoes, judged, refused, skipped } from './findings.js';
import type { Finding, Point } from './findings.js';
import { Probes, randomHex, type ProbeOptions } from './probes.js';
import type { Signing } from './signing.js';

export interface ExamineOptions extends ProbeOptions {
  effectsUrl?: URL;
  maxSeconds: number;
  effectSeconds: number;
}

type Findings = Partial<Record<Point, Finding>>;

/** Twice the window that receivers are told to allow. */
const STALE_SECONDS = 600;

/** These come first, while no other event can move the count of effects. */
async function examineCopies(probes: Probes, { effectsUrl, effectSeconds }: ExamineOptions): Promise<Findings> {
  const event = probes.event();
  const copies: Reply[] = [];
  const send = async (): Promise<boolean> => {
    copies.push(await probes.send(event, {}, copies.length + 1));
    return isSuccess(copies.at(-1)!);
  };
  const duplicate_effect = effectsUrl
    ? await examineEffects(effectsUrl, effectSeconds * 1000, send)
    : skipped('give --effects-url to examine this');
  if (!copies[0]) await send();
  const valid_event = accepted(copies[0]!, adviceOnValidEvent(copies[0]!, probes.signing.credential));
  if (valid_event.result === 'fail') return { valid_event };
  if (!copies[1]) await send();
  const advice = 'Answer 2xx to an event that you already have. Any other answer makes the sender try again.';
  return { valid_event, duplicate: accepted(copies[1]!, advice), duplicate_effect };
}

async function examineVariations(probes: Probes, { data }: ExamineOptions): Promise<Findings> {
  const { forged, coversTime } = probes.signing;
  const [spaced, missing, wrong, stale, unknown] = await Promise.all([
    probes.send(probes.event({ data: `  ${data} ` })),
    probes.send(probes.event(), { sign: () => ({}) }),
    probes.send(probes.event(), { sign: forged }),
    coversTime ? probes.send(probes.event(), { ageSeconds: STALE_SECONDS }) : undefined,
    probes.send(probes.event({ type: `unknown_${randomHex().slice(0, 8)}.happened`, data: '{}' })),
  ]);
  return {
    raw_body: accepted(spaced, 'Verify the bytes as they arrived. JSON that was parsed and written again differs.'),
    missing_signature: refused(missing, 'Anyone can send you events. Refuse a request that has no signature.'),
    wrong_signature: refused(
      wrong,
      'Anyone can send you events. Compute the signature and compare it in constant time.',
    ),
    stale_signature: stale
      ? refused(stale, 'A captured request can be replayed. Refuse a timestamp more than 5 minutes from now.')
      : skipped('hmac_body signs no timestamp'),
    unknown_type: accepted(unknown, 'Answer 2xx to a type that you do not know, and ignore it. New types will come.'),
  };
}

async function examineChallenge(probes: Probes): Promise<Finding> {
  const challenge = randomHex();
  const reply = await probes.send(probes.challenge(challenge));
  const passed = echoes(reply, challenge);
  return judged(
    passed,
    describe(reply) + (isSuccess(reply) && !passed ? ' without the challenge' : ''),
    'To {"type":"endpoint.verification","challenge":"…"}, answer 200 with the challenge as the body.',
  );
}

function examineTime(replies: Reply[], maxSeconds: number): Finding {
  const slowest = Math.max(...replies.map(({ ms }) => ms));
  return judged(
    slowest <= maxSeconds * 1000,
    `the slowest took ${slowest} ms; the limit is ${maxSeconds} s`,
    'Store the event, answer, and do the work afterwards. A late answer counts as a failure, and the event comes again.',
  );
}

/** Leaves out the points that mean nothing for a receiver that refuses even a valid event. */
export async function examine(url: URL, signing: Signing, options: ExamineOptions): Promise<Findings> {
  const probes = new Probes(url, signing, options);
  const findings = await examineCopies(probes, options);
  const { status, timedOut } = probes.replies[0]!;
  if (status) findings.challenge = await examineChallenge(probes);
  if (findings.valid_event!.result === 'pass') Object.assign(findings, await examineVariations(probes, options));
  if (status || timedOut) findings.answer_time = examineTime(probes.replies, options.maxSeconds);
  return findings;
}
