import { eventTypeRule } from '@hookwright/common';
import { EXIT, misuse } from '../terminal/failure.js';
import { print, printJson, type OutputOptions } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { examine, type ExamineOptions } from './examine.js';
import { skipped, TITLES, type Finding, type Point } from './findings.js';
import { signingOf, type SigningOptions } from './signing.js';

export type CheckOptions = ExamineOptions & SigningOptions & OutputOptions;

export async function check(url: URL, options: CheckOptions): Promise<void> {
  const signing = signingOf(options);
  const typeFault = options.type !== undefined && eventTypeRule(options.type);
  if (typeFault) throw misuse(`--type ${typeFault}.`);

  const findings = await withProgress(
    () => `Examining ${url.host}…`,
    () => examine(url, signing, options),
  );
  const points = Object.entries(TITLES).map(([point, title]) => ({
    point,
    title,
    ...(findings[point as Point] ?? skipped('a valid event must be accepted first')),
  }));
  const count = (wanted: Finding['result']): number => points.filter(({ result }) => result === wanted).length;
  if (count('fail')) process.exitCode = EXIT.failed;

  if (options.json) return printJson({ passed: !count('fail'), points });
  for (const { result, title, detail, advice } of points) {
    print(`${result.toUpperCase()}  ${title} (${detail})`);
    if (advice) print(`      ${advice}`);
  }
  print();
  print(`${count('pass')} passed, ${count('fail')} failed, ${count('skip')} skipped.`);
}
