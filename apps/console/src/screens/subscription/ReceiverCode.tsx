import { SegmentedControl, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Subscription } from '../../api/types';
import { CodeBlock } from '../../ui/CodeBlock';
import { RECEIVERS } from './receivers';

type Language = keyof typeof RECEIVERS;

export function ReceiverCode({ subscription: { signature_scheme } }: { subscription: Subscription }): ReactNode {
  const [language, setLanguage] = useState<Language>('Node.js');
  const variable = signature_scheme === 'ed25519' ? 'WEBHOOK_PUBLIC_KEY' : 'WEBHOOK_SECRET';
  return (
    <Stack gap="xs">
      <Text size="sm" c="dimmed">
        A whole receiver: it checks the signature and returns the challenge. Run it with <code>{variable}</code> set.
      </Text>
      <CodeBlock
        title="Receiver"
        text={RECEIVERS[language](signature_scheme)}
        controls={
          <SegmentedControl
            size="xs"
            aria-label="Language"
            data={Object.keys(RECEIVERS) as Language[]}
            value={language}
            onChange={setLanguage}
          />
        }
      />
    </Stack>
  );
}
