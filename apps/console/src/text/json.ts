// Payloads are handled as text: parsing would round large numbers, reorder members and rewrite escapes.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;

const opens = (token?: string): boolean => token === '{' || token === '[';
const closes = (token?: string): boolean => token === '}' || token === ']';

/** The tokens of valid JSON, unchanged, with indentation between them. */
export function indentedTokens(json: string): string[] {
  const tokens: string[] = json.match(TOKEN) ?? [];
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(depth)}`;
  return tokens.flatMap((token, index) => {
    if (opens(token) && !closes(tokens[index + 1])) {
      depth++;
      return [token, newLine()];
    }
    if (closes(token) && !opens(tokens[index - 1])) {
      depth--;
      return [newLine(), token];
    }
    if (token === ',') return [token, newLine()];
    return token === ':' ? [token, ' '] : [token];
  });
}

/** The text of each member of a valid JSON object. */
export function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>();
  let depth = 0;
  let name: string | undefined;
  let start = 0;
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1) {
      if (token === ',' || token === '}') {
        if (name !== undefined) members.set(name, json.slice(start, index).trim());
        name = undefined;
      } else if (token === ':') start = index + 1;
      else name ??= JSON.parse(token) as string;
    }
    if (opens(token)) depth++;
    if (closes(token)) depth--;
  }
  return members;
}

/** For a form's field, which may be left empty. */
export function jsonProblem(text: string): string | null {
  try {
    if (text.trim()) JSON.parse(text);
    return null;
  } catch (error) {
    return `This is not JSON: ${(error as Error).message}`;
  }
}
