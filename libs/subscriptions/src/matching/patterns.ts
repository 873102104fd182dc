import { eventTypeRule, versionOfType, type Rule } from '@hookwright/common';

const MOST_PATTERNS = 500;

export const eventPatternsRule: Rule = (value) => {
  if (!Array.isArray(value) || !value.length || value.length > MOST_PATTERNS) {
    return `must be an array of 1 to ${MOST_PATTERNS} event types or patterns`;
  }
  const isPattern = (text: string): boolean => text === '*' || !eventTypeRule(text.replace(/\.\*$/, ''));
  const bad = value.findIndex((item) => typeof item !== 'string' || !isPattern(item.trim()));
  return bad < 0 ? undefined : `has an item (index ${bad}) that is not like task.created, task.* or *`;
};

/** The shape that a subscription gets: a version's number, the base shape, or a version that the event lacks. */
export type Match = number | 'base' | 'version_missing';

/** A subscription's `events`, ready to match against. */
export class EventMatcher {
  private readonly names = new Set<string>();
  private readonly prefixes: string[] = [];
  private readonly basesOfVersions = new Set<string>();

  constructor(patterns: string[]) {
    for (const pattern of patterns) {
      if (pattern.endsWith('*')) this.prefixes.push(pattern.slice(0, -1));
      else this.names.add(pattern);
      const versioned = versionOfType(pattern);
      if (versioned) this.basesOfVersions.add(versioned.base);
    }
  }

  /** `versions` are the other shapes that the event was published in. */
  match(type: string, versions: readonly number[] = []): Match | undefined {
    const namesVersion = this.basesOfVersions.has(type);
    if (namesVersion) {
      const named = versions.filter((version) => this.names.has(`${type}.v${version}`));
      if (named.length) return Math.max(...named);
    }
    if (this.names.has(type)) return 'base';
    if (this.prefixes.some((prefix) => type.startsWith(prefix)) && !versionOfType(type)) return 'base';
    return namesVersion ? 'version_missing' : undefined;
  }
}
