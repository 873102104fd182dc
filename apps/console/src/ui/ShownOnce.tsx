import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { CodeBlock } from './CodeBlock';
import { Notice } from './Notice';

export function ShownOnce({ title, secret }: { title: string; secret: string }): ReactNode {
  return (
    <Stack gap="xs">
      <Notice tone="warn">Copy it now. It will not be shown again.</Notice>
      <CodeBlock title={title} text={secret} />
    </Stack>
  );
}
