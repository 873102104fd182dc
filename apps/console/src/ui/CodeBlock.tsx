import { Group, SegmentedControl, Text } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import { indentedTokens } from '../text/json';
import type { Tone } from './Badge';
import { Copy } from './Copy';

interface CodeBlockProps {
  title: string;
  /** What is copied, and shown unless there are children. */
  text: string;
  controls?: ReactNode;
  children?: ReactNode;
}

export function CodeBlock({ title, text, controls, children }: CodeBlockProps): ReactNode {
  return (
    <div className="panel rows">
      <Group gap="xs" pl={14} pr={8} py={4} mih={34}>
        <Text size="xs" fw={600} c="dimmed" flex={1}>
          {title}
        </Text>
        {controls}
        <Copy text={text} label={`Copy ${title.toLowerCase()}`} iconOnly />
      </Group>
      <pre className="code" tabIndex={0} role="group" aria-label={title}>
        {children ?? text}
      </pre>
    </div>
  );
}

/** Beyond this many, an element for each would make the page slow. */
const MOST_COLOURED_TOKENS = 10_000;

function toneOf(token: string, next?: string): Tone | undefined {
  if (token.startsWith('"')) return next === ':' ? 'info' : 'good';
  return /^[-\w]/.test(token) ? 'warn' : undefined;
}

function colour(json: string): ReactNode {
  const tokens = indentedTokens(json);
  if (tokens.length > MOST_COLOURED_TOKENS) return tokens.join('');
  return tokens.map((token, index) => {
    const tone = toneOf(token, tokens[index + 1]);
    return tone ? (
      <span key={index} data-tone={tone}>
        {token}
      </span>
    ) : (
      token
    );
  });
}

export function JsonBlock({ title, json }: { title: string; json: string }): ReactNode {
  const [view, setView] = useState('Indented');
  const indented = useMemo(() => colour(json), [json]);
  return (
    <CodeBlock
      title={title}
      text={json}
      controls={
        <SegmentedControl
          size="xs"
          aria-label={`${title} view`}
          data={['Indented', 'Exact']}
          value={view}
          onChange={setView}
        />
      }
    >
      {view === 'Indented' ? indented : json}
    </CodeBlock>
  );
}
